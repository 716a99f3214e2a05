package rpc

import (
	"cmp"
	"context"

	pb "example.com/paceline/gen/paceline/v1"
	"example.com/paceline/internal/auth"
	"example.com/paceline/internal/fault"
	"example.com/paceline/internal/session"
	"example.com/paceline/internal/session/manager"
)

// Decide implements the API.
func (s *Service) Decide(ctx context.Context, req *pb.DecideRequest) (*pb.DecideResponse, error) {
	var round started
	s.decide(ctx, req, &round)
	return round.Reply, cmp.Or(s.finish(ctx, &round), s.releaseIfGone(ctx, round))
}

// Feedback implements the API.
func (s *Service) Feedback(ctx context.Context, req *pb.FeedbackRequest) (*pb.FeedbackResponse, error) {
	var round started
	reply := s.feedback(ctx, req, &round)
	return reply, s.finish(ctx, &round)
}

// decide makes no decision for a caller who gave up while it waited its turn: no one would report
// on it, and its hold could end as assumed spend.
func (s *Service) decide(ctx context.Context, req *pb.DecideRequest, round *started) {
	request, err := requestFromProto(req)
	if err = cmp.Or(allow(ctx, auth.Serve, req.GetSessionId()), err); err != nil {
		round.ticket = manager.Refused(err)
		return
	}
	var answer *session.Answer
	round.ticket = s.Sessions.Start(req.GetSessionId(), func(s *session.Session, now int64) (err error) {
		if ctx.Err() == nil {
			answer, err = s.Decide(request, now)
			round.Effect = s.TakeEffect()
		}
		return err
	})
	round.Decide, round.Reply = req, answerToProto(answer)
}

func (s *Service) feedback(ctx context.Context, req *pb.FeedbackRequest, round *started) *pb.FeedbackResponse {
	report, err := reportFromProto(req)
	if err = cmp.Or(allow(ctx, auth.Serve, req.GetSessionId()), err); err != nil {
		round.ticket = manager.Refused(err)
		return nil
	}
	reply := &pb.FeedbackResponse{}
	round.Feedback, round.ticket = req, s.Sessions.Start(req.GetSessionId(), func(s *session.Session, now int64) (err error) {
		reply.Duplicate, err = s.Feedback(report, now)
		round.Effect = s.TakeEffect()
		return err
	})
	return reply
}

// Batch implements the API. All its calls are started before any is waited for, so they share a sync.
func (s *Service) Batch(ctx context.Context, req *pb.BatchRequest) (*pb.BatchResponse, error) {
	calls := req.GetCalls()
	if len(calls) > MaxBatchCalls {
		return nil, fault.TooMany("calls", len(calls), MaxBatchCalls)
	}
	results, rounds, bytes := make([]*pb.Result, 0, len(calls)), make([]started, len(calls)), 0
	room := replyRoom(ctx)
	for i := 0; i < len(calls) && ctx.Err() == nil; i++ {
		results = append(results, s.start(ctx, calls[i], bytes < room, &rounds[i]))
		bytes += roughSize(rounds[i].Reply)
	}
	for i, result := range results {
		if err := s.finish(ctx, &rounds[i]); err != nil {
			refusal := ErrorToProto(err)
			refusal.Message = clip(refusal.Message, max(room, 0)/4/len(calls))
			if result.Result = (&pb.Result_Error{Error: refusal}); s.Observer != nil {
				s.Observer.RefusedInBatch(fault.ReasonOf(err))
			}
		}
	}
	return &pb.BatchResponse{Results: results}, s.releaseIfGone(ctx, rounds...)
}

// releaseIfGone returns the context's error, which then takes the place of the reply. No one can ever
// learn of a decision in that reply that had no request id, so it is reported as unused.
func (s *Service) releaseIfGone(ctx context.Context, rounds ...started) error {
	if ctx.Err() == nil {
		return nil
	}
	lasting := context.WithoutCancel(ctx)
	for _, round := range rounds {
		if asked, id := round.Decide, round.Reply.GetDecisionId(); id != "" && asked.GetRequestId() == "" {
			s.abandoned.Go(func() {
				// After a failed write, the id may go to another decision.
				if round.ticket.Wait(lasting) == nil {
					_, _ = s.Feedback(lasting, &pb.FeedbackRequest{SessionId: asked.GetSessionId(), DecisionId: id, Unused: true, Time: asked.GetTime()})
				}
			})
		}
	}
	return ctx.Err()
}

func (s *Service) start(ctx context.Context, call *pb.Call, hasRoom bool, round *started) *pb.Result {
	switch call := call.GetCall().(type) {
	case *pb.Call_Decide:
		if hasRoom {
			s.decide(ctx, call.Decide, round)
			return &pb.Result{Result: &pb.Result_Decide{Decide: round.Reply}}
		}
		round.ticket = manager.Refused(fault.New(fault.LimitExceeded, "calls", "the batch's reply is full: send this call again, in a smaller batch"))
	case *pb.Call_Feedback:
		return &pb.Result{Result: &pb.Result_Feedback{Feedback: s.feedback(ctx, call.Feedback, round)}}
	default:
		round.ticket = manager.Refused(fault.Invalid("call", "must be a decide or a feedback"))
	}
	return &pb.Result{}
}

// roughSize is a little over a reply's size on the wire, and much cheaper to find.
func roughSize(reply *pb.DecideResponse) int {
	size := 128 + 8*(len(reply.GetAllocation())+len(reply.GetProbe()))
	for resource := range reply.GetHeld() {
		size += 32 + len(resource)
	}
	for _, pick := range reply.GetPicks() {
		size += 32 + len(pick.GetArmId())
	}
	for _, id := range reply.GetUnknownArmIds() {
		size += 4 + len(id)
	}
	return size
}
