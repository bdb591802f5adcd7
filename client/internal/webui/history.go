package webui

import (
	"iter"
	"net/http"
	"strconv"

	"google.golang.org/protobuf/proto"

	"github.com/trouve-sql/trouve/internal/limits"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

// serveRuns lists the newest runs.
func (s *server) serveRuns(w http.ResponseWriter, r *http.Request) {
	serveList(w, r, func(pageSize int32) iter.Seq2[*trouvev1.Run, error] {
		return s.Executor.ListRuns(r.Context(), &trouvev1.ListRunsRequest{Environment: s.RunsIn, PageSize: pageSize})
	})
}

// serveHistory lists the newest steps of the Trouve that ?trouve names.
func (s *server) serveHistory(w http.ResponseWriter, r *http.Request) {
	serveList(w, r, func(pageSize int32) iter.Seq2[*trouvev1.StepRun, error] {
		return s.Executor.ListStepRuns(r.Context(), &trouvev1.ListStepRunsRequest{
			Trouve: r.FormValue("trouve"), Environment: s.RunsIn, PageSize: pageSize,
		})
	})
}

// serveList answers with the first ?limit items, and whether there are more.
func serveList[M proto.Message](w http.ResponseWriter, r *http.Request, list func(pageSize int32) iter.Seq2[M, error]) {
	limit, err := strconv.ParseUint(r.FormValue("limit"), 10, 16)
	if err != nil {
		http.Error(w, "limit must be a number from 0 to 65535", http.StatusBadRequest)
		return
	}
	var page struct {
		Items []message `json:"items"`
		More  bool      `json:"more"`
	}
	page.Items = []message{}
	for item, err := range list(int32(min(limit+1, limits.PageSize))) {
		if err != nil {
			replyWithError(w, err)
			return
		}
		if len(page.Items) == int(limit) {
			page.More = true
			break
		}
		page.Items = append(page.Items, message{item})
	}
	reply(w, page)
}
