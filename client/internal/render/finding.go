package render

import "github.com/trouve-sql/trouve/client/internal/check"

// Finding prints the outcome of one check.
func (p *Printer) Finding(f check.Finding) {
	role := ""
	if f.Role != "" {
		role = "as " + f.Role
	}
	p.Linef("%s%s%s  %s", p.state(string(f.State)).padded(len(margin)), plain(f.Kind).padded(len("warehouse  ")), f.Subject, p.paint(faint, role))
	p.block(margin, f.Message)
	if f.Fix != "" {
		p.Linef("%sFix: %s", margin, f.Fix)
	}
}
