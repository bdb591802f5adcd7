package store

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"
)

const postgresConnections = 16

func openPostgres(ctx context.Context, url string) (backend, error) {
	config, err := pgx.ParseConfig(url)
	if err != nil {
		// The parser's own error may quote the password.
		return backend{}, errors.New("its URL is malformed; write it as postgres://user:password@host:5432/database")
	}
	db := stdlib.OpenDB(*config, stdlib.OptionAfterConnect(func(ctx context.Context, conn *pgx.Conn) error {
		// An executor that freezes in a transaction must not hold a run's row.
		_, err := conn.Exec(ctx, "SET idle_in_transaction_session_timeout = '5s'")
		return err
	}))
	db.SetMaxOpenConns(postgresConnections)
	db.SetMaxIdleConns(postgresConnections)

	locker, err := lock.NewPostgresSessionLocker(lock.WithLockTimeout(1, 300))
	if err == nil {
		err = migrate(ctx, db, goose.DialectPostgres, goose.WithSessionLocker(locker))
	}
	if err != nil {
		return backend{}, errors.Join(err, db.Close())
	}
	shared := &database{DB: db}
	return backend{
		reader:    shared,
		writer:    shared,
		clock:     "CAST(extract(epoch FROM clock_timestamp()) * 1000000 AS BIGINT)",
		forUpdate: " FOR UPDATE",
	}, nil
}
