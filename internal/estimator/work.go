package estimator

// InputsOf returns the known sizes of input of the kept tasks that ran a script.
func (p *Profile) InputsOf(script string) (sizes []float64) {
	for _, r := range p.kept {
		if r.common.Script != script {
			continue
		}
		if o := r.observation(); o.InputKnown {
			sizes = append(sizes, o.InputBytes)
		}
	}
	return sizes
}
