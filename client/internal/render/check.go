package render

// Check is the outcome of one part of `trouve check`.
type Check struct {
	State, Kind, Subject, Role string
	Message, Fix               string
	File                       string
	Line                       int32
}

// Check prints the outcome of one check.
func (p *Printer) Check(c Check) {
	role := ""
	if c.Role != "" {
		role = "as " + c.Role
	}
	state, kind := p.state(c.State).padded(len(margin)), plain(c.Kind).padded(len("warehouse  "))
	p.Linef("%s%s%s  %s", state, kind, c.Subject, p.paint(faint, role))
	p.block(margin, c.Message)
	if c.File != "" {
		p.Linef("%sat %s", margin, place(c.File, c.Line))
	}
	if c.Fix != "" {
		p.Linef("%sFix: %s", margin, c.Fix)
	}
}
