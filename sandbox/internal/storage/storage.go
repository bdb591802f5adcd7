// Package storage keeps a sandbox's rows in DuckDB.
//
// A table has a random name, a row id, and columns f1, f2 and so on. Every write
// is first computed into a [Delta], which lives in memory until it is committed.
// So no DuckDB transaction outlasts a statement, and the caller is free to give
// transactions Snowflake's rules in place of DuckDB's.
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
// from the network and from every file but its own. Deltas go to the default
// database, which is in memory.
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
func (s *Store) Query(ctx context.Context, query string) (all [][]*string, err error) {
	rows, err := s.db.QueryContext(ctx, query)
	if err != nil {
		return nil, explain(ctx, err)
	}
	defer func() { err = explain(ctx, errors.Join(err, rows.Err(), rows.Close())) }()
	names, err := rows.Columns()
	cells := make([]any, len(names))
	for err == nil && rows.Next() {
		row := make([]*string, len(names))
		for i := range row {
			cells[i] = &row[i]
		}
		err = rows.Scan(cells...)
		all = append(all, row)
	}
	return all, err
}

// Check reports the mistakes that DuckDB finds in a query without running it.
func (s *Store) Check(ctx context.Context, query string) error {
	statement, err := s.db.PrepareContext(ctx, query)
	if err != nil {
		return explain(ctx, err)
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
	err = s.db.QueryRowContext(ctx, "CREATE TABLE "+table+" AS SELECT uuid() AS id, * FROM ("+query+")").Scan(&rows)
	if err != nil {
		s.Drop(table) // a cancellation may have come too late to stop it
	}
	return table, rows, explain(ctx, err)
}

// Drop deletes tables. A failure only wastes space until [Store.Sweep].
func (s *Store) Drop(tables ...string) {
	for _, table := range tables {
		_, _ = s.db.Exec("DROP TABLE IF EXISTS " + table)
	}
}

// Sweep deletes the tables that are not in use, as a crash leaves them.
func (s *Store) Sweep(ctx context.Context, inUse func(table string) bool) error {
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
	return rows, explain(ctx, err)
}

// Delta is what one statement does to one table.
type Delta struct {
	Table                      string
	Inserted, Updated, Deleted int64
	Conflicts                  bool // it updates a row twice, or updates and deletes it

	name string
}

// Stage computes a delta. The columns of its query are old, the id of the row
// that goes, if any; action, which is 'inserted', 'updated' or 'deleted'; and
// the table's columns, for the row that comes. If all rows have one action,
// giving it as only saves counting them.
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
		var touched int64
		err = s.db.QueryRowContext(ctx, `SELECT count(*) FILTER (action = 'inserted'), count(*) FILTER (action = 'updated'),
			count(DISTINCT old) FILTER (action = 'deleted'), count(DISTINCT old) FROM `+name).
			Scan(&d.Inserted, &d.Updated, &d.Deleted, &touched)
		d.Conflicts = touched != d.Updated+d.Deleted
	}
	if err != nil {
		s.Discard(d)
		return nil, explain(ctx, err)
	}
	return d, nil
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
			statements = append(statements, fmt.Sprintf("DELETE FROM %s WHERE id IN (SELECT old FROM %s)", d.Table, d.name))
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

// Source returns SQL that can follow FROM, for the rows that a table would have
// after those of the deltas that are its own.
func Source(table string, deltas []*Delta) string {
	rows, gone := "SELECT * FROM "+table, ""
	for _, d := range deltas {
		if d.Table == table {
			rows += " UNION ALL " + d.newRows()
			gone += " UNION ALL SELECT old FROM " + d.name
		}
	}
	if gone == "" {
		return table
	}
	return fmt.Sprintf("(SELECT * FROM (%s) ANTI JOIN (%s) ON id = old)", rows, strings.TrimPrefix(gone, " UNION ALL "))
}
