// Package storage keeps a sandbox's rows in DuckDB.
//
// A table has a random name, a row id, and columns f1, f2 and so on. Every write
// is first computed into a [Delta], which lives in memory until it is committed.
// No DuckDB transaction therefore outlasts a statement. That lets the engine give
// transactions Snowflake's rules, which differ from DuckDB's.
package storage

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/duckdb/duckdb-go/v2"
)

// settings make DuckDB sort and divide as Snowflake does, and then shut it off
// from the network and from every file but its own. Tables are in the attached
// database "kept". Deltas are in the default database, which is in memory.
const settings = `
	SET GLOBAL TimeZone = 'UTC';
	SET GLOBAL default_null_order = 'nulls_last_on_asc_first_on_desc';
	SET GLOBAL ieee_floating_point_ops = false;
	SET GLOBAL temp_directory = '%s';
	ATTACH '%s' AS kept (BLOCK_SIZE 16384);
	SET GLOBAL enable_external_access = false;
	SET GLOBAL lock_configuration = true`

// Store is a set of tables. It is safe for concurrent use.
type Store struct {
	db *sql.DB
}

// Open opens or creates the database file at path. With no path it keeps
// nothing.
func Open(path string) (*Store, error) {
	connector, err := duckdb.NewConnector("?autoinstall_known_extensions=false&autoload_known_extensions=false", nil)
	if err != nil {
		return nil, err
	}
	s := &Store{db: sql.OpenDB(connector)}
	s.db.SetMaxIdleConns(16)
	if err := s.configure(context.Background(), path); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *Store) configure(ctx context.Context, path string) error {
	file, spill := ":memory:", ""
	if path != "" {
		absolute, err := filepath.Abs(path) // so that it cannot look like a URL
		if err != nil {
			return err
		}
		file = strings.ReplaceAll(absolute, "'", "''")
		spill = file + ".tmp"
	}
	conn, err := s.db.Conn(ctx)
	if err != nil {
		return err
	}
	_, err = conn.ExecContext(ctx, fmt.Sprintf(settings, spill, file))
	return errors.Join(err, registerSystem(conn), conn.Close())
}

// Close closes the database.
func (s *Store) Close() error { return s.db.Close() }

// Query runs a query whose columns are all text, or can be read as text.
func (s *Store) Query(ctx context.Context, query string) ([][]*string, error) {
	rows, err := s.db.QueryContext(ctx, query)
	if err != nil {
		return nil, snowflakeError(ctx, err)
	}
	all, err := scanAll(rows)
	return all, snowflakeError(ctx, errors.Join(err, rows.Close()))
}

func scanAll(rows *sql.Rows) ([][]*string, error) {
	names, err := rows.Columns()
	if err != nil {
		return nil, err
	}
	var all [][]*string
	destinations := make([]any, len(names))
	for rows.Next() {
		row := make([]*string, len(names))
		for i := range row {
			destinations[i] = &row[i]
		}
		if err := rows.Scan(destinations...); err != nil {
			return nil, err
		}
		all = append(all, row)
	}
	return all, rows.Err()
}

// Check returns the error, if any, that DuckDB finds in a query without running it.
func (s *Store) Check(ctx context.Context, query string) error {
	statement, err := s.db.PrepareContext(ctx, query)
	if err != nil {
		return snowflakeError(ctx, err)
	}
	return statement.Close()
}

// Create stores the rows of a query, whose columns are f1, f2 and so on, as a
// new table. It returns the table's name and its number of rows.
func (s *Store) Create(ctx context.Context, query string) (table string, rows int64, err error) {
	return s.create(ctx, "kept.t_", query)
}

func (s *Store) create(ctx context.Context, prefix, query string) (table string, rows int64, err error) {
	table = prefix + rand.Text()
	statement := "CREATE TABLE " + table + " AS SELECT uuid() AS id, * FROM (" + query + ")"
	err = s.db.QueryRowContext(ctx, statement).Scan(&rows)
	if err != nil {
		s.Drop(table) // A cancelled statement may have made the table all the same.
	}
	return table, rows, snowflakeError(ctx, err)
}

// Drop deletes tables. It ignores errors, because a table that stays only takes up
// space until the next call of [Store.DropUnused].
func (s *Store) Drop(tables ...string) {
	for _, table := range tables {
		_, _ = s.db.Exec("DROP TABLE IF EXISTS " + table)
	}
}

// DropUnused deletes the tables that are not in use. A crash leaves such tables behind.
func (s *Store) DropUnused(ctx context.Context, inUse func(table string) bool) error {
	tables, err := s.Query(ctx, "SELECT 'kept.' || table_name FROM duckdb_tables()")
	for _, row := range tables {
		if !inUse(*row[0]) {
			s.Drop(*row[0])
		}
	}
	return err
}

// Count returns the number of rows in a table.
func (s *Store) Count(ctx context.Context, table string) (rows int64, err error) {
	err = s.db.QueryRowContext(ctx, "SELECT count(*) FROM "+table).Scan(&rows)
	return rows, snowflakeError(ctx, err)
}

// Delta is what one statement does to one table.
type Delta struct {
	Table                      string
	Inserted, Updated, Deleted int64
	Conflicts                  bool // it updates a row twice, or updates and deletes it

	name string // of the DuckDB table that holds the changes
}

// Stage computes a delta from a query that has a row for each change. Its columns are:
//   - old: the id of the row that is updated or deleted, or NULL
//   - action: 'inserted', 'updated' or 'deleted'
//   - f1, f2 and so on: the values of the new row
//
// If every row has the same action, pass it as only, which saves a query that
// counts the actions. Otherwise pass "".
func (s *Store) Stage(ctx context.Context, table, query, only string) (*Delta, error) {
	name, rows, err := s.create(ctx, "d_", query)
	if err != nil {
		return nil, err
	}
	d := &Delta{Table: table, name: name}
	switch only {
	case "inserted":
		d.Inserted = rows
	case "updated":
		d.Updated = rows
	case "deleted":
		d.Deleted = rows
	default:
		err = s.countActions(ctx, d)
	}
	if err != nil {
		s.Discard(d)
		return nil, snowflakeError(ctx, err)
	}
	return d, nil
}

// countActions fills in the counts of d, and whether it has conflicts.
func (s *Store) countActions(ctx context.Context, d *Delta) error {
	const counts = `SELECT
		count(*) FILTER (action = 'inserted'),
		count(*) FILTER (action = 'updated'),
		count(DISTINCT old) FILTER (action = 'deleted'),
		count(DISTINCT old) FROM `
	var oldRows int64
	err := s.db.QueryRowContext(ctx, counts+d.name).Scan(&d.Inserted, &d.Updated, &d.Deleted, &oldRows)
	d.Conflicts = oldRows != d.Updated+d.Deleted
	return err
}

// Discard frees deltas, whether or not they have been committed.
func (s *Store) Discard(deltas ...*Delta) {
	for _, d := range deltas {
		s.Drop(d.name)
	}
}

// Commit applies deltas in order: all of them or none.
func (s *Store) Commit(deltas []*Delta) error {
	var statements []string
	for _, d := range deltas {
		if d.Updated+d.Deleted > 0 {
			deleteOld := fmt.Sprintf("DELETE FROM %s WHERE id IN (SELECT old FROM %s)", d.Table, d.name)
			statements = append(statements, deleteOld)
		}
		if d.Inserted+d.Updated > 0 {
			statements = append(statements, "INSERT INTO "+d.Table+" "+d.newRows())
		}
	}
	if len(statements) == 0 {
		return nil
	}
	tx, err := s.db.Begin()
	if err != nil {
		return err
	}
	if _, err := tx.Exec(strings.Join(statements, ";")); err != nil {
		return errors.Join(err, tx.Rollback())
	}
	return tx.Commit()
}

func (d *Delta) newRows() string {
	return "SELECT * EXCLUDE (old, action) FROM " + d.name + " WHERE action <> 'deleted'"
}

// Source returns SQL that can follow FROM, for the rows that a table would have if
// deltas were committed. Deltas of other tables are ignored.
func Source(table string, deltas []*Delta) string {
	rows := []string{"SELECT * FROM " + table}
	var oldIDs []string
	for _, d := range deltas {
		if d.Table == table {
			rows = append(rows, d.newRows())
			oldIDs = append(oldIDs, "SELECT old FROM "+d.name)
		}
	}
	if len(oldIDs) == 0 {
		return table
	}
	return fmt.Sprintf("(SELECT * FROM (%s) ANTI JOIN (%s) ON id = old)",
		strings.Join(rows, " UNION ALL "), strings.Join(oldIDs, " UNION ALL "))
}
