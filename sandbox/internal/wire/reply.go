package wire

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/trouve-sql/trouve/sandbox/internal/engine"
	"github.com/trouve-sql/trouve/sandbox/internal/sqlerr"
	"github.com/trouve-sql/trouve/sandbox/internal/sqltype"
)

// reply is the envelope of every answer. Failed SQL too has HTTP status 200.
type reply struct {
	Data    object `json:"data"`
	Code    string `json:"code,omitempty"`
	Message string `json:"message,omitempty"`
	Success bool   `json:"success"`
}

type object = map[string]any

var statementTypes = map[string]int{
	"SELECT": 0x1000, "INSERT": 0x3100, "UPDATE": 0x3200, "DELETE": 0x3300, "MERGE": 0x3400,
	"SESSION": 0x4100, "SHOW": 0x4400, "TRANSACTION": 0x5000, "DDL": 0x6000,
}

var parameters = []object{
	{"name": "AUTOCOMMIT", "value": true},
	{"name": "TIMEZONE", "value": "UTC"},
	{"name": "CLIENT_TELEMETRY_ENABLED", "value": false},
	{"name": "CLIENT_SESSION_KEEP_ALIVE_HEARTBEAT_FREQUENCY", "value": 3600},
}

func loggedIn(s *engine.Session, token string) reply {
	c := s.Context()
	return reply{Success: true, Data: object{
		"token": token, "masterToken": token, "masterValidityInSeconds": 14400, "sessionId": s.ID, "parameters": parameters,
		"sessionInfo": object{"databaseName": c.Database, "schemaName": c.Schema, "warehouseName": c.Warehouse, "roleName": c.Role},
	}}
}

func failure(queryID string, err error) reply {
	e := sqlerr.From(err)
	code := fmt.Sprintf("%06d", e.Code)
	return reply{Code: code, Message: e.Message, Data: object{"queryId": queryID, "sqlState": e.Code.State(), "errorCode": code}}
}

func inProgress(queryID string) reply {
	return reply{Success: true, Code: "333333", Data: object{"queryId": queryID, "getResultUrl": "/queries/" + queryID + "/result"}}
}

func success(q *engine.Query, c engine.Context) reply {
	rows := append([][]*string{}, q.Result.Rows...)
	columns := make([]object, len(q.Result.Columns))
	for i, column := range q.Result.Columns {
		t := column.Type
		columns[i] = object{
			"name": column.Name, "type": t.Kind, "nullable": !column.NotNull,
			"length": t.Length, "precision": t.Precision, "scale": t.Scale, "byteLength": byteLength(t),
		}
		if t.Kind.IsJSON() {
			indent(rows, i)
		}
	}
	return reply{Success: true, Data: object{
		"queryId": q.ID, "statementTypeId": statementTypes[q.Result.Type], "queryResultFormat": "json",
		"rowtype": columns, "rowset": rows, "total": len(rows), "returned": len(rows), "parameters": parameters,
		"finalDatabaseName": c.Database, "finalSchemaName": c.Schema, "finalWarehouseName": c.Warehouse, "finalRoleName": c.Role,
	}}
}

// byteLength returns the most bytes that a value of text or binary type t takes.
func byteLength(t sqltype.Type) int {
	if t.Kind == sqltype.Text {
		return min(utf8.UTFMax*t.Length, sqltype.MaxTextLength)
	}
	return t.Length
}

// indent lays out the JSON in one column as Snowflake does. It replaces the rows
// that it changes, because a replay reads them again.
func indent(rows [][]*string, column int) {
	for i, row := range rows {
		var out bytes.Buffer
		if row[column] != nil && json.Indent(&out, []byte(*row[column]), "", "  ") == nil {
			rows[i] = slices.Clone(row)
			rows[i][column] = new(out.String())
		}
	}
}
