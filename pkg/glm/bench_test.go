package glm

import "testing"

func BenchmarkTest(b *testing.B) {
	const n = 300
	s := newStudy(1, n)
	for _, c := range [][2]string{
		{"gaussian", "y ~ x | z c noise"},
		{"gaussian-missing", "y ~ x_gaps | z c noise"},
		{"table", "b ~ c"},
		{"logistic-marginal", "b ~ x"},
		{"logistic", "b ~ x | z c noise"},
		{"logistic-firth", "b ~ rare | z c noise"},
		{"logistic-separated", "split ~ x | z c noise"},
		{"multinomial", "f4 ~ x | z c noise"},
		{"multinomial-separated", "thirds ~ x | z c noise"},
	} {
		b.Run(c[0], func(b *testing.B) {
			all, m := variables(s.columns(c[1])), NewModel(n)
			m.Condition(all[0], all[2:]...)
			b.ReportAllocs()
			for b.Loop() {
				m.Test(all[1], false)
			}
		})
	}
}
