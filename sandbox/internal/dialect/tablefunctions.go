package dialect

import (
	"fmt"
	"slices"
	"strings"

	"github.com/trouve-sql/trouve/sandbox/internal/catalog"
	"github.com/trouve-sql/trouve/sandbox/internal/sqlerr"
	"github.com/trouve-sql/trouve/sandbox/internal/sqltype"
)

func (p *parser) tableFunction() source {
	name := strings.Join(p.dottedName(), ".")
	switch name {
	case "FLATTEN":
		return flatten(p.namedArguments(name, 1, "INPUT", "PATH", "OUTER"))
	case "GENERATOR":
		count := p.namedArguments(name, 1, "ROWCOUNT")[0]
		p.scope.seq = p.newColumn("SEQ")
		return source{sql: "range(" + bigint(count) + ")", rowID: p.scope.seq}
	case "SPLIT_TO_TABLE":
		args := p.namedArguments(name, 2, "STRING", "DELIMITER")
		return source{
			sql: fmt.Sprintf(`(SELECT generate_subscripts(parts, 1), unnest(parts)
				FROM (SELECT string_split(%s, %s) AS parts))`,
				sqlAs(args[0], sqltype.Text), sqlAs(args[1], sqltype.Text)),
			columns: []expr{
				{name: "INDEX", typ: sqltype.Of(sqltype.Fixed)},
				{name: "VALUE", typ: sqltype.Of(sqltype.Text)},
			},
		}
	default:
		if strings.HasSuffix(name, "INFORMATION_SCHEMA.QUERY_HISTORY") && p.sees("(") {
			p.skip()
			return p.object(p.lookup(catalog.Path{"SNOWFLAKE", "INFORMATION_SCHEMA", "QUERY_HISTORY"}, "SELECT"))
		}
		refuse("the table function %s", name)
		return source{}
	}
}

// namedArguments reads arguments that may be given by position or as name =>
// value. It returns them in the order of names, with zero for those left out.
func (p *parser) namedArguments(function string, required int, names ...string) []expr {
	args, position := make([]expr, len(names)), 0
	p.eachInGroup(func() {
		if p.peek(1).Is("=>") {
			name := p.word()
			position = slices.Index(names, name)
			if position < 0 {
				refuse("the argument %s of %s", name, function)
			}
			p.next()
		}
		if position >= len(names) {
			refuse("%s with more than %d arguments", function, len(names))
		}
		args[position] = p.comparedExpr()
		position++
	})
	if i := slices.Index(args[:required], expr{}); i >= 0 {
		fail(sqlerr.ArgumentCount, "missing required argument [%s] for function [%s]", names[i], function)
	}
	return args
}

// flatten translates FLATTEN(input, path, outer).
func flatten(args []expr) source {
	input, path, outer := args[0], args[1], args[2]
	if input.typ.Kind != sqltype.Null && !input.typ.Kind.IsJSON() {
		fail(sqlerr.ArgumentType, "invalid type [%s] for parameter 'INPUT'", input.typ)
	}
	this, prefix := sqlAs(input, sqltype.Variant), "''"
	pathIsEmpty := path.sql == "" || (path.constant && path.value == "")
	if !pathIsEmpty {
		prefix = sqlAs(path, sqltype.Text)
		this = "json_extract(" + this + ", '$.' || " + prefix + ")"
	}
	side := "INNER"
	if outer.sql == "TRUE" {
		side = "LEFT"
	}
	variant, text := sqltype.Of(sqltype.Variant), sqltype.Of(sqltype.Text)
	return source{
		sql: fmt.Sprintf(`(SELECT CASE WHEN NOT listed THEN key END,
			CASE WHEN listed THEN prefix || '[' || key || ']' ELSE ltrim(prefix || '.', '.') || key END,
			CASE WHEN listed THEN CAST(key AS BIGINT) END, value, this
			FROM (SELECT %s AS this, %s AS prefix, json_type(this) = 'ARRAY' AS listed)
			%s JOIN LATERAL (SELECT key, value FROM json_each(this) WHERE key IS NOT NULL) ON true)`,
			this, prefix, side),
		columns: []expr{
			{name: "KEY", typ: text}, {name: "PATH", typ: text}, {name: "INDEX", typ: sqltype.Of(sqltype.Fixed)},
			{name: "VALUE", typ: variant}, {name: "THIS", typ: variant},
		},
	}
}
