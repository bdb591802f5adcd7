package sandbox_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"os"
	"sync"
	"testing"

	"github.com/trouve-sql/trouve/internal/config/envfile"
	"github.com/trouve-sql/trouve/internal/locate"
)

// TestAssumptions checks what Trouve takes to be true of Snowflake. It runs on a
// sandbox, or on the environment that TROUVE_TEST_SNOWFLAKE_ENV names, where each
// case makes and drops a schema in the environment's database.
func TestAssumptions(t *testing.T) {
	login := accountLogin(t)
	assumptions := maps.Clone(transactionAssumptions)
	maps.Copy(assumptions, columnAssumptions)
	maps.Copy(assumptions, objectAssumptions)
	for name, check := range assumptions {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			schema := "TROUVE_TEST_" + rand.Text()
			admin := open(t, login)
			defer admin.Close()
			admin.run("create schema " + schema)
			defer admin.run("drop schema " + schema)
			admin.run("create table t as select 0::int as n")

			inSchema := login
			inSchema.Schema = schema
			inSchema.SessionParameters = map[string]string{"AUTOCOMMIT": "true", "LOCK_TIMEOUT": "600"}
			a, b := open(t, inSchema), open(t, inSchema)
			defer a.Close()
			defer b.Close()
			check(t, a, b, func() session { return open(t, inSchema) })
		})
	}
}

func accountLogin(t *testing.T) envfile.Login {
	name := os.Getenv("TROUVE_TEST_SNOWFLAKE_ENV")
	if name == "" {
		login := loginAt(start(t, "").Addr())
		s := open(t, login)
		defer s.Close()
		s.run("create database d")
		return login
	}
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	path, err := envfile.Find("", ".")
	must(err)
	file, err := envfile.Load(path, t.TempDir())
	must(err)
	environment, err := file.Environment(name)
	must(err)
	login, err := environment.Login(t.Context(), locate.Address)
	must(err)
	if login.Database == "" {
		t.Fatalf("the environment %s needs a database in which its role may create schemas", name)
	}
	return login
}

// fresh reads from a new session, the only kind sure to see every commit.
func fresh(login func() session, statement, want string) {
	s := login()
	s.t.Helper()
	defer s.Close()
	s.want(statement, want)
}

// transactionOf returns the id of the transaction that another session has open.
func (s session) transactionOf(other session) string {
	s.t.Helper()
	result := s.run("show transactions")
	for i := range result.Rows {
		if result.Text(i, "session") == other.ID() {
			return result.Text(i, "id")
		}
	}
	s.t.Fatalf("session %s has no open transaction", other.ID())
	return ""
}

// assumption checks one behaviour. It has two sessions, and can open more with
// login. They are in a schema with a table t, whose one row has n = 0.
type assumption func(t *testing.T, a, b session, login func() session)

// transactionAssumptions are about transactions, locks and cancelling.
var transactionAssumptions = map[string]assumption{
	"DDL commits, even if it finds nothing to do": func(_ *testing.T, a, _ session, login func() session) {
		a.run("begin", "insert into t values (1)", "drop table if exists absent", "rollback")
		fresh(login, "select count(*) from t", "2")
	},
	"looking at the catalog does not commit": func(_ *testing.T, a, _ session, _ func() session) {
		a.run("begin", "insert into t values (1)", "show objects", "describe table t", "rollback")
		a.want("select count(*) from t", "1")
	},
	"each statement sees new commits and its own writes": func(_ *testing.T, a, b session, login func() session) {
		a.run("begin", "insert into t values (1)")
		b.run("insert into t values (10)")
		a.want("select sum(n) from t", "11")
		fresh(login, "select sum(n) from t", "10")
		a.run("commit")
		fresh(login, "select sum(n) from t", "11")
	},
	"a failed statement leaves its transaction open": func(_ *testing.T, a, _ session, _ func() session) {
		a.run("alter session set transaction_abort_on_error = false", "begin", "insert into t values (1)")
		a.want("insert into t select 1 / n from t", "error 100051...")
		a.run("commit")
		a.want("select count(*) from t", "2")
	},
	"TRANSACTION_ABORT_ON_ERROR dooms the transaction": func(_ *testing.T, a, _ session, _ func() session) {
		a.run("alter session set transaction_abort_on_error = true", "begin", "insert into t values (1)")
		a.want("insert into t select 1 / n from t", "error 100051...")
		a.want("insert into t values (2)", "error...")
		a.want("commit", "error...")
		a.want("select count(*) from t", "1")
	},
	"a writer waits, and then sees what the holder committed": func(t *testing.T, a, b session, _ func() session) {
		a.run("begin", "update t set n = 1 where n = 0")
		b.run("begin")
		second := b.background(t.Context(), "update t set n = 2 where n = 0")
		a.await(b, "BLOCKED", 1)
		a.run("commit")
		second("0 | 0")
		b.run("commit")
		b.want("select n from t", "1")
	},
	"a writer waits, and goes on after a rollback": func(t *testing.T, a, b session, _ func() session) {
		a.run("begin", "delete from t")
		second := b.background(t.Context(), "merge into t using (select 0 k) on n = k when matched then update set n = 2")
		a.await(b, "BLOCKED", 1)
		a.run("rollback")
		second("1")
	},
	"one of many wins a compare-and-set": func(t *testing.T, _, _ session, login func() session) {
		var racers sync.WaitGroup
		for range 8 {
			s := login()
			racers.Go(func() {
				defer s.Close()
				s.want("begin", "...")
				if s.query(t.Context(), "update t set n = 1 where n = 0") == "1 | 0" {
					s.want("insert into t values (100)", "1")
				}
				s.want("commit", "Statement executed successfully.")
			})
		}
		racers.Wait()
		fresh(login, "select sum(n) from t", "101")
	},
	"LOCK_TIMEOUT bounds the wait, and inserts never wait": func(_ *testing.T, a, b session, _ func() session) {
		a.run("begin", "update t set n = 1")
		defer a.run("rollback")
		b.run("alter session set lock_timeout = 0", "insert into t values (5)")
		b.want("update t set n = 2", "error 000625...")
	},
	"aborting a transaction frees its locks and fences its session": func(_ *testing.T, a, b session, _ func() session) {
		a.run("begin name victim", "update t set n = 1")
		id := b.transactionOf(a)
		b.want("select system$abort_transaction("+id+")", "Aborted transaction id: "+id)
		b.run("alter session set lock_timeout = 0", "update t set n = 2")
		a.want("insert into t values (3)", "error 000624...")
		a.want("commit", "error 000670...")
		b.want("select n from t", "2")
	},
	"logging out keeps a transaction's locks": func(_ *testing.T, _, b session, login func() session) {
		gone := login()
		gone.run("begin", "update t set n = 1")
		gone.Close()
		b.run("alter session set lock_timeout = 0")
		b.want("update t set n = 2", "error 000625...")
		b.run("select system$abort_transaction("+b.transactionOf(gone)+")", "update t set n = 2")
	},
	"an aborted session cannot commit": func(_ *testing.T, a, b session, _ func() session) {
		a.run("begin", "update t set n = 1")
		id := b.transactionOf(a)
		b.run("select system$abort_session(" + a.ID() + ")")
		a.want("commit", "error...")
		b.run("select system$abort_transaction(" + id + ")")
		b.want("select n from t", "0")
	},
	"replacing a table does not wait, and open writes vanish": func(_ *testing.T, a, b session, login func() session) {
		a.run("begin", "update t set n = 1")
		b.run("create or replace table t as select 5 n")
		a.run("commit")
		fresh(login, "select n from t", "5")
	},
	"another session can cancel a statement": func(t *testing.T, a, b session, _ func() session) {
		slow := a.background(t.Context(), "create or replace table t as select system$wait(600) n")
		b.await(a, "RUNNING", 1)
		b.run("select system$cancel_all_queries(" + a.ID() + ")")
		slow("error 000604...")
		a.want("select n from t", "0")
	},
	"cancelling a context stops the statement": func(t *testing.T, a, b session, _ func() session) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		slow := a.background(ctx, "insert into t select 1 from (select system$wait(600))")
		b.await(a, "RUNNING", 1)
		cancel()
		slow("error: context canceled")
		b.await(a, "FAILED_WITH_ERROR", 1)
		a.want("select count(*) from t", "1")
	},
	"describing a query gives narrow types and runs nothing": func(t *testing.T, a, _ session, _ func() session) {
		result, err := a.Describe(t.Context(), `select 'abc' s, 12.5 "d", 1 / n::number(3) q, n::varchar(7) || 'x', current_date() today from t`)
		if err != nil {
			t.Fatal(err)
		}
		const want = "[{S VARCHAR(3)} {d NUMBER(3,1)} {Q NUMBER(7,6)} {N::VARCHAR(7) || 'X' VARCHAR(8)} {TODAY DATE}] []"
		if got := fmt.Sprint(result.Columns, result.Rows); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	},
	"a column must be widened for larger values": func(_ *testing.T, a, _ session, _ func() session) {
		a.run("create table narrow as select 'abc' s, 1 n")
		a.want("insert into narrow values ('abcd', 1)", "error 100078...")
		a.want("insert into narrow values ('a', 10)", "error 100046...")
		a.want("alter table narrow alter column n set data type number(5,1)", "error...")
		a.run("alter table narrow alter column s set data type varchar(4)", "alter table narrow alter column n set data type number(2,0)")
		a.want("insert into narrow values ('abcd', 10)", "1")
	},
	"MERGE counts by name, and refuses only duplicates that match": func(t *testing.T, a, _ session, _ func() session) {
		const merge = "merge into t using (select column1 n from values %s) s on t.n = s.n " +
			"when matched then update all by name when not matched then insert all by name"
		if inserted, updated := a.run(fmt.Sprintf(merge, "(0), (1), (1)")).Changed(); inserted != 2 || updated != 1 {
			t.Errorf("inserted %d and updated %d rows, want 2 and 1", inserted, updated)
		}
		a.want(fmt.Sprintf(merge, "(0), (0)"), "error 100090...")
	},
	"a table and a view do not replace each other": func(_ *testing.T, a, _ session, _ func() session) {
		a.run("create view v as select * from t")
		a.want("create or replace view t as select 1 n", "error 001998...")
		a.want("create or replace table v as select 1 n", "error 001998...")
	},
	"what is missing has its own error numbers": func(_ *testing.T, a, _ session, _ func() session) {
		a.want("describe table absent", "error 002003...")
		a.want("show objects in schema absent_"+a.ID(), "error 002043...")
		a.want(`select "n" from t`, "error 000904...")
	},
	"LIKE has wildcards and ignores case, unlike STARTS WITH and FROM": func(t *testing.T, a, _ session, _ func() session) {
		a.run("create view a_b as select 1 n", "create view axb as select 1 n", `create view "a_b" as select 1 n`)
		for clauses, want := range map[string]string{
			"like 'a_b' in schema":        "AXB A_B a_b",
			"in schema starts with 'A_B'": "A_B",
			"in schema limit 2 from 'AY'": "A_B T",
		} {
			if got := a.named("show terse objects " + clauses); got != want {
				t.Errorf("%s: got %q, want %q", clauses, got, want)
			}
		}
	},
}
