package planner_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/trouve-sql/trouve/planner"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

const modelSQL = `with base as (
    select
        id, account_id, category, status,
        quantity, amount, event_date, updated_at
    from %s
    where id is not null
)
select
    b.id,
    min(b.account_id) as account_id,
    min(lower(trim(b.category))) as category,
    case
        when max(b.amount) > 100 then 'large'
        when max(b.amount) > 0 then 'small'
        else 'empty'
    end as status,
    max(coalesce(b.quantity, 0)) as quantity,
    max(b.amount + coalesce(u1.amount, 0)) / 2 as amount,
    min(b.event_date) as event_date,
    max(b.updated_at) as updated_at
from base as b
left join %s as u1 on u1.id = b.id
where b.status <> 'deleted'
group by b.id`

func model(i int) string { return fmt.Sprintf("bench.core.model_%06d", i) }

// layered has models of 25 lines and 8 columns. A tenth each are APPENDs,
// UPSERTs and views.
func layered(n int) *trouvev1.PlanRequest {
	random, req := rand.New(rand.NewPCG(1, 1)), request(override)
	declared := columns("id", "account_id", "category", "status", "quantity", "amount", "event_date", "updated_at")
	kinds := [10]string{config(appends), config(upserts + `primary_key_columns: "id"`), asView}
	for i := range n {
		trouve := source(model(i), declared)
		if i >= n/20 {
			trouve = table(model(i), fmt.Sprintf(modelSQL, model(random.IntN(i)), model(random.IntN(i))), declared, kinds[i%10])
		}
		req.Trouves = append(req.Trouves, trouve)
	}
	return req
}

// shape returns a maker of requests in which Trouve i has the given SQL.
func shape(fields string, trouve func(i, n int) (sql, fields string)) func(int) *trouvev1.PlanRequest {
	return func(n int) *trouvev1.PlanRequest {
		req := request(fields)
		for i := range n {
			sql, more := trouve(i, n)
			req.Trouves = append(req.Trouves, table(model(i), sql, more))
		}
		return req
	}
}

func deep(i, _ int) (string, string) { return "select * from " + model(i+1), "" }

func wide(i, n int) (string, string) {
	var sql strings.Builder
	sql.WriteString("select 1")
	for parent := 1; i == 0 && parent < n; parent++ {
		sql.WriteString(" union all select * from " + model(parent))
	}
	return sql.String(), ""
}

func nearMisses(i, _ int) (string, string) {
	return "select * from " + strings.Replace(model(i+1), "model", "moel", 1), ""
}

func testsOfChildren(i, _ int) (string, string) {
	return "select * from " + model(i+1), sqlTest("select * from " + model(i-1))
}

// Each shape is planned at two sizes, ten times apart, to show how it scales.
func BenchmarkPlan(b *testing.B) {
	for _, bench := range []struct {
		name    string
		request func(n int) *trouvev1.PlanRequest
	}{
		{"layered", layered},
		{"deep", shape(override, deep)},
		{"deep-sparse", shape(override+`select: "*00"`, deep)},
		{"wide", shape(override, wide)},
		{"near-misses", shape(override, nearMisses)},
		{"moved-tests", shape(override, testsOfChildren)},
	} {
		for _, n := range []int{1000, 10_000} {
			b.Run(fmt.Sprintf("%s/%d", bench.name, n), func(b *testing.B) {
				service, req := planner.NewService(), bench.request(n)
				b.ReportAllocs()
				for b.Loop() {
					_, err := service.Plan(b.Context(), req)
					must(b, err)
				}
			})
		}
	}
}

// The baseline is the encoding and decoding that any such call must do.
func BenchmarkPlanRPC(b *testing.B) {
	c, req := serve(b), layered(10_000)
	response, err := c.Plan(b.Context(), req)
	must(b, err)
	b.Run("loopback", func(b *testing.B) {
		for b.Loop() {
			_, err := c.Plan(b.Context(), req)
			must(b, err)
		}
	})
	b.Run("baseline", func(b *testing.B) {
		for b.Loop() {
			for _, message := range []proto.Message{req, response} {
				encoded, err := proto.Marshal(message)
				must(b, err)
				must(b, proto.Unmarshal(encoded, message.ProtoReflect().New().Interface()))
			}
		}
	})
}
