// Package store keeps runs, their steps and their events, and the leases that
// let one step at a time write a target. It has one implementation, over SQLite
// or PostgreSQL.
//
// Every change to a run is one transaction that holds the run's row, so events
// are numbered without gaps and become visible in order.
package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"time"

	"github.com/pressly/goose/v3"
)

// Errors that say why a request cannot be met. Any other error may pass.
var (
	ErrNotFound    = errors.New("no such run")
	ErrOtherPlan   = errors.New("the run id belongs to another plan")
	ErrTooManyRuns = errors.New("too many runs are running")
	ErrAttemptOver = errors.New("this attempt of the run is over")
	ErrLeaseLost   = errors.New("the lease has passed to another holder")
)

// Config says which store to open.
type Config struct {
	// Location is the path of a SQLite file, or a postgres:// URL.
	Location string
	// Resumable marks this process's runs as ones that [Store.Resume] takes up.
	Resumable bool
	// MaxRuns is the most runs that may be running at once.
	MaxRuns int
	// LeaseTTL is how long a lease lasts unless it is renewed.
	LeaseTTL time.Duration
	// Changed, if set, is called after this process has changed a run.
	Changed func(runID string)
}

// Store is safe for concurrent use, also by several processes.
type Store struct {
	config Config
	backend
}

// backend is all that differs between the two databases.
type backend struct {
	reader, writer *database
	owners         *owners // nil in a cluster, where no process owns a run
	dir            string  // the absolute folder of a SQLite file, or ""
	clock          string  // SQL for the time, in microseconds
	forUpdate      string  // what makes a SELECT lock its rows
	prompt         bool    // a statement in a transaction waits for no lock and no network
}

// IsPostgres reports whether a location names a PostgreSQL database.
func IsPostgres(location string) bool {
	return strings.HasPrefix(location, "postgres://") || strings.HasPrefix(location, "postgresql://")
}

// Open opens a store, and creates or migrates it if need be.
func Open(ctx context.Context, c Config) (*Store, error) {
	open := openSQLite
	if IsPostgres(c.Location) {
		open = openPostgres
	}
	b, err := open(ctx, c.Location)
	if err != nil {
		return nil, fmt.Errorf("opening the run store: %w", err)
	}
	return &Store{config: c, backend: b}, nil
}

// Relative returns an absolute path in a form that stays true when a project is
// moved or copied with its store. The project is taken to be the parent of the
// store's folder. A path within it starts from the store's folder, and any other
// is returned as it is.
func (s *Store) Relative(path string) string {
	if s.dir == "" {
		return path
	}
	inProject, projectErr := filepath.Rel(filepath.Dir(s.dir), path)
	relative, err := filepath.Rel(s.dir, path)
	if projectErr != nil || err != nil || !filepath.IsLocal(inProject) {
		return path
	}
	return relative
}

// Check reports whether the database answers.
func (s *Store) Check(ctx context.Context) error { return s.reader.PingContext(ctx) }

// Close closes the store. This process's unfinished runs then show as
// interrupted.
func (s *Store) Close() error {
	return errors.Join(s.reader.Close(), s.writer.Close(), s.owners.close())
}

//go:embed migrations/*.sql
var migrations embed.FS

func migrate(ctx context.Context, db *sql.DB, dialect goose.Dialect, options ...goose.ProviderOption) error {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(dialect, db, files, append(options, goose.WithTableName("trouve_schema"))...)
	if err != nil {
		return err
	}
	if _, err := provider.Up(ctx); err != nil {
		return err
	}
	current, known, err := provider.GetVersions(ctx)
	if err == nil && current > known {
		return fmt.Errorf("a later Trouve has moved it to format %d, and this one knows only %d; upgrade Trouve", current, known)
	}
	return err
}
