package sqllex

// Statement is one statement of a script.
type Statement struct {
	Text   string // It runs from the first token of code to the last, without the semicolon.
	Offset int    // It is the position of Text in the script.
}

// Split cuts a script at its semicolons and leaves out empty statements.
func Split(script string) ([]Statement, error) {
	tokens, err := Lex(script)
	if err != nil {
		return nil, err
	}
	var statements []Statement
	open := false
	for _, t := range tokens {
		switch {
		case t.Is(";"):
			open = false
		case t.IsCode():
			if !open {
				statements = append(statements, Statement{Offset: t.Offset})
				open = true
			}
			last := &statements[len(statements)-1]
			last.Text = script[last.Offset : t.Offset+len(t.Text)]
		}
	}
	return statements, nil
}
