-- Every new column has a default, so that executors of the earlier version can
-- keep working on the store during a rolling upgrade.

-- +goose Up

-- A process has taken this attempt up after the process that ran it died.
ALTER TABLE runs ADD COLUMN resumed BOOLEAN NOT NULL DEFAULT FALSE;

-- How far the step has come in this attempt. See store.Phase.
ALTER TABLE steps ADD COLUMN phase INTEGER NOT NULL DEFAULT 0;
-- Hashes of the step's two queries. Each is empty if it is not known.
ALTER TABLE steps ADD COLUMN rebuild_digest TEXT NOT NULL DEFAULT '';
ALTER TABLE steps ADD COLUMN load_digest TEXT NOT NULL DEFAULT '';
-- The step's target is an incremental table.
ALTER TABLE steps ADD COLUMN incremental BOOLEAN NOT NULL DEFAULT FALSE;
-- The step has replaced its target, or may have. The column wrote is then true too.
ALTER TABLE steps ADD COLUMN rebuilt BOOLEAN NOT NULL DEFAULT FALSE;
-- The ledger digests that the step had before its run was amended, with spaces between.
ALTER TABLE steps ADD COLUMN earlier_digests TEXT NOT NULL DEFAULT '';
-- Until this time, by the database's clock, the step has a place in the queue for
-- its target's lease. It is 0 if the step does not wait.
ALTER TABLE steps ADD COLUMN waiting_until BIGINT NOT NULL DEFAULT 0;
CREATE INDEX steps_waiting ON steps (target) WHERE waiting_until > 0;

-- How many of the holder's updates the store has. A holder that got no reply sends
-- its updates again, and this count keeps them from being stored twice.
ALTER TABLE leases ADD COLUMN updates_stored BIGINT NOT NULL DEFAULT 0;

-- The plans that an amendment has replaced. The table plans has the current one.
CREATE TABLE earlier_plans (
    run_id       TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
    last_attempt INTEGER NOT NULL, -- the last attempt that ran this plan
    plan         BYTEA NOT NULL,
    PRIMARY KEY (run_id, last_attempt)
);
