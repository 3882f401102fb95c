package policy

// WithoutText drops the copy of the file that the checks hold.
func (p Policy) WithoutText() Policy {
	p.Checks.text = nil
	return p
}
