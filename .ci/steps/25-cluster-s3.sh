# Signed URLs, and fault schedules on three etcd members and a real S3 server, all on loopback.
prefix=${tools:?}/seaweedfs-4.18
[[ -x $prefix/bin/weed ]] || micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge seaweedfs=4.18

cat >"${scratch:?}/s3.json" <<'JSON'
{"identities": [{"name": "plearn", "actions": ["Admin"], "credentials": [{"accessKey": "plearn", "secretKey": "plearn-test"}]}]}
JSON
(cd "$scratch" && exec "$prefix/bin/weed" server -dir . -ip 127.0.0.1 -ip.bind 127.0.0.1 -master.telemetry=false \
	-master.port 9431 -volume.port 9432 -filer.port 9433 -master.volumeSizeLimitMB 256 -volume.max 32 \
	-s3 -s3.port 9434 -s3.port.iceberg 0 -s3.config s3.json) >"$scratch/s3.log" 2>&1 &
server=$!
trap 'kill -KILL $server' EXIT
for _ in {1..60}; do
	(: </dev/tcp/127.0.0.1/9434) 2>/dev/null && break
	sleep 1
done
echo 's3.bucket.create -name plearn' | timeout 60 "$prefix/bin/weed" shell -master 127.0.0.1:9431

PLEARN_TEST_S3=127.0.0.1:9434 PLEARN_FAULT_SEEDS=${PLEARN_FAULT_SEEDS:-3-6} go test -count=1 -v -run '^Test(Faults|SignedURLs)$' ./tests/cluster
