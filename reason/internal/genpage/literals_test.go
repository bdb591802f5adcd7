package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// productDirs are the folders whose code reports Trouve's reasons. The sandbox is not
// among them, because it reports Snowflake's.
var productDirs = []string{"client", "executor", "internal", "planner"}

// A reason that is written as a literal would be missing from the page, or could be misspelled.
func TestProductCodeUsesTheConstants(t *testing.T) {
	known, err := readRows(packageDir)
	if err != nil {
		t.Fatal(err)
	}
	positions := token.NewFileSet()
	var files []*ast.File
	parse := func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(positions, path, nil, parser.SkipObjectResolution)
		files = append(files, file)
		return err
	}
	for _, dir := range productDirs {
		if err := filepath.WalkDir(filepath.Join(packageDir, "..", dir), parse); err != nil {
			t.Fatal(err)
		}
	}
	for _, literal := range reasonLiterals(files, known) {
		t.Errorf("%s: use a constant of package reason for %s", positions.Position(literal.Pos()), literal.Value)
	}
}

func TestReasonLiteralsAreFound(t *testing.T) {
	const code = `package p
		func fail(n int, reason, message string) {}
		var _ = Diagnostic{Code: "AS_FIELD", Message: "NOT_A_REASON"}
		var _ = x.fail(1, "AS_ARGUMENT", "NOT_A_REASON")
		var _ = d.GetReason() == "COMPARED" || os.Getenv("NOT_A_REASON") == "NOT_A_REASON"
		var _ = "KNOWN"`
	file, err := parser.ParseFile(token.NewFileSet(), "", code, 0)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, literal := range reasonLiterals([]*ast.File{file}, map[string]string{"KNOWN": "row"}) {
		got = append(got, literal.Value)
	}
	if want := `["AS_FIELD" "AS_ARGUMENT" "COMPARED" "KNOWN"]`; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

var (
	upperCaseLiteral = regexp.MustCompile(`^"[A-Z][A-Z_]+"$`)
	reasonName       = regexp.MustCompile(`^(?i:get)?(?i:reason|code)$`)
)

// reasonLiterals returns the literals that spell a known reason, and those in upper case
// that go to a field or parameter named reason or code, or are compared with one.
func reasonLiterals(files []*ast.File, known map[string]string) []*ast.BasicLit {
	parameters := reasonParameters(files)
	usedAsReason := map[ast.Expr]bool{}
	var found []*ast.BasicLit
	visit := func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.KeyValueExpr:
			usedAsReason[node.Value] = reasonName.MatchString(lastName(node.Key))
		case *ast.BinaryExpr:
			usedAsReason[node.Y] = reasonName.MatchString(lastName(node.X))
		case *ast.CallExpr:
			for i, argument := range node.Args {
				usedAsReason[argument] = slices.Contains(parameters[lastName(node.Fun)], i)
			}
		case *ast.BasicLit:
			isKnown := known[strings.Trim(node.Value, `"`)] != ""
			if isKnown || usedAsReason[node] && upperCaseLiteral.MatchString(node.Value) {
				found = append(found, node)
			}
		}
		return true
	}
	for _, file := range files {
		ast.Inspect(file, visit)
	}
	return found
}

// reasonParameters returns, for each name of a function, the positions of the parameters
// that are named reason or code.
func reasonParameters(files []*ast.File) map[string][]int {
	positions := map[string][]int{}
	for _, file := range files {
		for _, declaration := range file.Decls {
			function, ok := declaration.(*ast.FuncDecl)
			if !ok {
				continue
			}
			var names []*ast.Ident
			for _, field := range function.Type.Params.List {
				names = append(names, field.Names...)
			}
			for i, name := range names {
				if reasonName.MatchString(name.Name) {
					positions[function.Name.Name] = append(positions[function.Name.Name], i)
				}
			}
		}
	}
	return positions
}

// lastName returns the c of the expressions c, a.c and a.c(x), or else "".
func lastName(expr ast.Expr) string {
	switch expr := expr.(type) {
	case *ast.Ident:
		return expr.Name
	case *ast.SelectorExpr:
		return expr.Sel.Name
	case *ast.CallExpr:
		return lastName(expr.Fun)
	default:
		return ""
	}
}
