-- This schema is both SQLite's and PostgreSQL's. Times are microseconds since
-- 1970, states are the numbers of the API's enums, and BYTEA columns hold the
-- API's messages in their wire format.

-- +goose Up
CREATE TABLE runs (
    run_id          TEXT PRIMARY KEY,
    environment     TEXT NOT NULL,
    state           INTEGER NOT NULL,
    attempt         INTEGER NOT NULL,
    attempt_after   BIGINT NOT NULL,  -- the last event before this attempt
    last_sequence   BIGINT NOT NULL,
    threads         INTEGER NOT NULL,
    timeout         BIGINT NOT NULL,  -- of each attempt; 0 for none
    deadline        BIGINT NOT NULL,  -- of this attempt; 0 for none
    cancelled       BOOLEAN NOT NULL,
    owner           TEXT NOT NULL,    -- the process that runs it; empty in a cluster
    resumable       BOOLEAN NOT NULL, -- its owner resumes runs after a restart
    trace           TEXT NOT NULL,    -- the W3C traceparent of the call that started it
    start_time      BIGINT NOT NULL,
    end_time        BIGINT NOT NULL,  -- 0 until it ends
    failure         BYTEA
);
CREATE INDEX runs_by_age ON runs (start_time, run_id);
CREATE INDEX runs_by_state ON runs (state);

CREATE TABLE plans (
    run_id TEXT PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    plan   BYTEA NOT NULL
);

CREATE TABLE labels (
    run_id TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
    name   TEXT NOT NULL,
    value  TEXT NOT NULL,
    PRIMARY KEY (run_id, name)
);

CREATE TABLE steps (
    run_id    TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
    position  INTEGER NOT NULL,
    run_time  BIGINT NOT NULL,  -- the run's start_time
    trouve    TEXT NOT NULL,    -- the logical name, in its canonical spelling
    target    TEXT NOT NULL,    -- the key of its lease
    writes    BOOLEAN NOT NULL, -- it would write the target if it were run now
    wrote     BOOLEAN NOT NULL,
    state     INTEGER NOT NULL,
    duration  BIGINT NOT NULL,  -- 0 unless it succeeded
    record    BYTEA NOT NULL,
    PRIMARY KEY (run_id, position)
);
CREATE INDEX steps_by_trouve ON steps (trouve, run_time);
CREATE INDEX steps_by_target ON steps (target, run_time);

CREATE TABLE events (
    run_id   TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
    sequence BIGINT NOT NULL,
    event    BYTEA NOT NULL,
    PRIMARY KEY (run_id, sequence)
);

CREATE TABLE leases (
    target   TEXT PRIMARY KEY,
    token    TEXT NOT NULL,
    run_id   TEXT NOT NULL,
    position INTEGER NOT NULL, -- -1 while sweeping
    expires  BIGINT NOT NULL   -- by the database's clock
);

-- Warehouse sessions that may have left something behind. They outlive their run.
CREATE TABLE sessions (
    target      TEXT NOT NULL,
    id          TEXT NOT NULL,
    environment TEXT NOT NULL,
    role        TEXT NOT NULL,
    staging     TEXT NOT NULL,
    PRIMARY KEY (target, id)
);
