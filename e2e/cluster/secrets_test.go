package cluster

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"
	"go.temporal.io/api/common/v1"
	"go.temporal.io/api/workflowservice/v1"
	"google.golang.org/protobuf/proto"

	"github.com/trouve-sql/trouve/client"
	"github.com/trouve-sql/trouve/e2e/harness"
	"github.com/trouve-sql/trouve/internal/testing/faultproxy"
	"github.com/trouve-sql/trouve/internal/testing/testcert"
	"github.com/trouve-sql/trouve/internal/testing/testserver"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

const (
	bearerToken   = "bearer-token-90c3aa61"
	wrongToken    = "wrong-token-4e77b1d2"
	oauthToken    = "oauth-token-1f6d03b7"
	wrongPassword = "wrong-password-b5a2c8"
	temporalKey   = "temporal-key-6d19f4"
)

// An executor with every kind of secret runs well and badly, and loses its store.
func testSecrets(t *testing.T, s harness.Services) {
	s.Postgres = testserver.StartPostgres(t)
	ctx, dir, store, queue := harness.Context(t), t.TempDir(), s.Postgres.NewDatabase(t), rand.Text()
	key, authority, warehouse := newKey(t), testcert.NewAuthority(t), faultproxy.Start(t, s.Sandbox.Addr)
	warehouse.Intercept(func(call *faultproxy.Call) {
		if call.IsLogin() && strings.Contains(string(call.Body), wrongPassword) {
			call.Refuse(390100, "the password "+wrongPassword+" is wrong")
		}
	})
	logins := map[string]string{
		"basic":   "password: " + harness.WarehousePassword,
		"key":     fmt.Sprintf("private_key: %q", key),
		"oauth":   "authenticator: oauth, token: " + oauthToken,
		"refused": "password: " + wrongPassword,
	}
	var environments strings.Builder
	for name, credentials := range logins {
		environments.WriteString(harness.Environment(t, name, warehouse.Addr(), credentials))
	}
	process := harness.StartExecutor(t, "--log-level", "debug", "--store", store,
		"--environments", harness.WriteFile(t, dir, "environments.yml", environments.String()),
		"--tokens", harness.WriteFile(t, dir, "tokens.yml", `[{token: `+bearerToken+`, environments: ["*"]}]`),
		"--temporal", serveTLS(t, authority, s.Temporal.Addr()), "--temporal-tls-ca", authority.CertFile,
		"--temporal-api-key", temporalKey, "--temporal-task-queue", queue)
	executor := client.NewExecutor(harness.Dial(t, client.Options{Token: bearerToken}, process))

	var replies, histories, runID string
	for name := range logins {
		database := newDatabase()
		plan := harness.Plan(t, s.Planner, name, harness.Upsert(database+".core.good", "select 1 as id"), harness.Table(database+".core.bad", "select nonsense"))
		var run *trouvev1.Run
		for event, err := range executor.Execute(ctx, &trouvev1.ExecuteRequest{Plan: plan}) {
			if err != nil {
				t.Fatal(err)
			}
			replies, run = replies+wire(t, event), event.GetRunFinished()
		}
		if loggedIn := run.GetSteps().GetSucceeded() == 1; loggedIn == (name == "refused") {
			t.Errorf("the run in %s ended as %v", name, run)
		}
		environment, err := executor.GetEnvironment(ctx, name)
		if err != nil {
			t.Fatal(err)
		}
		runID = plan.GetRunId()
		replies += wire(t, environment)
		histories += history(t, s.Temporal, queue+"/"+runID+"/1")
	}
	stored := dump(t, store)

	s.Postgres.Stop(t)
	for _, token := range []string{wrongToken, bearerToken} {
		_, err := client.NewExecutor(harness.Dial(t, client.Options{Token: token}, process)).RetryRun(ctx, &trouvev1.RetryRunRequest{RunId: runID})
		if err == nil {
			t.Fatal("RetryRun succeeded without a store")
		}
		replies += err.Error()
	}
	awaitUnhealthy(t, process)
	process.Stop(t, syscall.SIGTERM)

	secrets := []string{harness.WarehousePassword, wrongPassword, oauthToken, bearerToken, wrongToken, temporalKey, testserver.PostgresPassword}
	secrets = append(secrets, slices.DeleteFunc(strings.Split(key, "\n"), func(line string) bool { return len(line) < 64 })...)
	for place, text := range map[string]string{"the log": process.Output(), "a reply": replies, "the store": stored, "Temporal's history": histories} {
		if !strings.Contains(text, runID) {
			t.Errorf("%s cannot be searched: it does not even show the run's id", place)
		}
		for _, secret := range secrets {
			if strings.Contains(text, secret) {
				t.Errorf("%s holds the secret %s", place, secret)
			}
		}
	}
}

func newKey(t *testing.T) string {
	t.Helper()
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		t.Fatal(err)
	}
	der, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		t.Fatal(err)
	}
	return string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}))
}

// wire returns a message's bytes, in which text and payloads stand as they are.
func wire(t *testing.T, m proto.Message) string {
	t.Helper()
	data, err := proto.Marshal(m)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// history returns that of a workflow, once it has closed.
func history(t *testing.T, temporal *testserver.Temporal, workflowID string) string {
	t.Helper()
	service := workflowservice.NewWorkflowServiceClient(harness.Dial(t, client.Options{}, &harness.Server{Addr: temporal.Addr()}))
	request := &workflowservice.GetWorkflowExecutionHistoryRequest{
		Namespace: "default", Execution: &common.WorkflowExecution{WorkflowId: workflowID}, WaitNewEvent: true,
	}
	var all strings.Builder
	for {
		page, err := service.GetWorkflowExecutionHistory(harness.Context(t), request)
		if err != nil {
			t.Fatal(err)
		}
		all.WriteString(wire(t, page.GetHistory()))
		request.NextPageToken = page.GetNextPageToken()
		if len(request.NextPageToken) == 0 {
			return all.String()
		}
	}
}

// dump returns every value of every table of a database.
func dump(t *testing.T, url string) string {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = conn.Close(t.Context()) }()
	query := func(sql string) [][]any {
		rows, _ := conn.Query(t.Context(), sql) // rows has the error too
		values, err := pgx.CollectRows(rows, pgx.CollectableRow.Values)
		if err != nil {
			t.Fatal(err)
		}
		return values
	}
	var all strings.Builder
	for _, table := range query("SELECT tablename FROM pg_tables WHERE schemaname = 'public'") {
		fmt.Fprintf(&all, "%s", query(fmt.Sprint("SELECT * FROM ", table[0])))
	}
	return all.String()
}

// serveTLS returns the address of a TLS front for a gRPC server. An API key is
// sent only over TLS, which Temporal's development server does not speak.
func serveTLS(t *testing.T, authority *testcert.Cert, target string) string {
	t.Helper()
	listener, err := tls.Listen("tcp", "127.0.0.1:0", &tls.Config{Certificates: []tls.Certificate{authority.Issue(t).TLS}, NextProtos: []string{"h2"}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	pipe := func(to, from net.Conn) {
		_, _ = io.Copy(to, from)
		_ = to.Close()
	}
	go func() {
		for front, err := listener.Accept(); err == nil; front, err = listener.Accept() {
			if back, err := net.Dial("tcp", target); err == nil {
				go pipe(front, back)
				go pipe(back, front)
			}
		}
	}()
	return listener.Addr().String()
}
