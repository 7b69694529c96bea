# The README's first command, then a check that it found the planted network.
grep -qF 'go run ./cmd/plearnctl example' README.md
go run ./cmd/plearnctl example "${scratch:?}/example"
grep -qP '^expression:ERBB2\texpression:GRB7\t' "$scratch/example/result/edges.tsv"
