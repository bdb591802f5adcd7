package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"
	_ "modernc.org/sqlite" // registers the driver
)

// A crash of the process loses nothing at these settings. A loss of power can
// lose the newest events, which the ledger makes harmless.
const sqliteSettings = "_txlock=immediate&_pragma=busy_timeout(30000)&_pragma=journal_mode(wal)" +
	"&_pragma=synchronous(normal)&_pragma=foreign_keys(on)"

func openSQLite(ctx context.Context, path string) (backend, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return backend{}, err
	}
	locks := path + "-locks"
	if err := os.MkdirAll(locks, 0o700); err != nil {
		return backend{}, err
	}
	source := (&url.URL{Scheme: "file", Path: filepath.ToSlash(path), RawQuery: sqliteSettings}).String()
	writer, writerErr := sql.Open("sqlite", source)
	reader, readerErr := sql.Open("sqlite", source)
	if err := errors.Join(writerErr, readerErr); err != nil {
		return backend{}, err
	}
	// Writers queue here, which is fair and quick, and not in SQLite's busy loop.
	writer.SetMaxOpenConns(1)
	reader.SetMaxOpenConns(4)
	reader.SetMaxIdleConns(4)

	if err := migrateSQLite(ctx, writer, filepath.Join(locks, "migration")); err != nil {
		return backend{}, errors.Join(fmt.Errorf("%s: %w", path, err), writer.Close(), reader.Close())
	}
	return backend{
		reader: &database{DB: reader},
		writer: &database{DB: writer},
		owners: newOwners(locks),
		dir:    filepath.Dir(path),
		prompt: true,
		clock:  "CAST(unixepoch('subsec') * 1000000 AS INTEGER)",
	}, nil
}

func migrateSQLite(ctx context.Context, db *sql.DB, lockPath string) error {
	lock := flock.New(lockPath)
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return err
	}
	return errors.Join(migrate(ctx, db, goose.DialectSQLite3), lock.Close())
}
