package decisionlog

import (
	"encoding/json"
	"errors"
	"time"

	"google.golang.org/protobuf/encoding/protojson"

	pb "example.com/paceline/gen/paceline/v1"
	"example.com/paceline/internal/rpc"
)

var asJSON = protojson.MarshalOptions{UseProtoNames: true}

// encode returns the line of a fresh round.
func encode(r *rpc.Round, omitFeatures bool) ([]byte, error) {
	line := Line{Time: time.Unix(0, r.Time).UTC()}
	var decodeErr, requestErr, replyErr error
	if r.Feedback != nil {
		r.Feedback, decodeErr = rpc.Decoded(r.Feedback)
		line.Event, line.Session = Feedback, r.Feedback.GetSessionId()
		line.Request, requestErr = asJSON.Marshal(applied(r))
	} else {
		r.Decide, decodeErr = rpc.Decoded(r.Decide)
		line.Event, line.Session, line.Action = Decide, r.Decide.GetSessionId(), r.Action.Traits().Name
		line.Arms = r.Arms
		request := &pb.DecideRequest{
			Features:  r.Decide.GetFeatures(),
			RequestId: r.Decide.GetRequestId(), Candidates: r.Decide.GetCandidates(), Slots: r.Decide.GetSlots(),
			PriceRule: r.Decide.GetPriceRule(), Floor: r.Decide.GetFloor(),
		}
		if omitFeatures {
			request = rpc.WithoutFeatures(request)
		}
		line.Request, requestErr = asJSON.Marshal(request)
		line.Reply, replyErr = asJSON.Marshal(r.Reply)
	}
	text, err := json.Marshal(line)
	return append(text, '\n'), errors.Join(decodeErr, requestErr, replyErr, err)
}

// applied leaves out of a report what an earlier one had said, so that the log's sums are the session's.
func applied(r *rpc.Round) *pb.FeedbackRequest {
	given := r.Feedback
	news := &pb.FeedbackRequest{DecisionId: given.GetDecisionId(), ReportId: given.GetReportId(), More: given.GetMore()}
	if r.News == nil || r.News.Whole {
		news.Reward, news.Costs, news.Unused = given.GetReward(), given.GetCosts(), given.GetUnused()
	}
	if r.News == nil {
		news.Outcomes = given.GetOutcomes()
		return news
	}
	for _, i := range r.News.Outcomes {
		news.Outcomes = append(news.Outcomes, given.GetOutcomes()[i])
	}
	return news
}

// mark returns a line about the log itself. It first ends any line that a failed write left unfinished.
func mark(event Event, lines int64) []byte {
	text, _ := json.Marshal(Line{Event: event, Time: time.Now().UTC(), Lines: lines}) // It holds nothing that can fail.
	return append(append([]byte{'\n'}, text...), '\n')
}
