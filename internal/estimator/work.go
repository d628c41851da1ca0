package estimator

// InputsOf returns the known sizes of input of the kept tasks that ran a script.
func (p *Profile) InputsOf(script string) (sizes []float64) {
	for _, r := range p.kept {
		if r.inputKnown && r.common.Script == script {
			sizes = append(sizes, r.input)
		}
	}
	return sizes
}
