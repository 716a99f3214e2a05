package rpc

import (
	"cmp"
	"context"

	pb "example.com/paceline/gen/paceline/v1"
	"example.com/paceline/internal/auth"
	"example.com/paceline/internal/fault"
	"example.com/paceline/internal/session"
)

// Decide implements the API.
func (s *Service) Decide(ctx context.Context, req *pb.DecideRequest) (*pb.DecideResponse, error) {
	reply, ticket := s.decide(ctx, req)
	return reply, cmp.Or(ticket.Wait(ctx), ctx.Err())
}

// Feedback implements the API.
func (s *Service) Feedback(ctx context.Context, req *pb.FeedbackRequest) (*pb.FeedbackResponse, error) {
	reply, ticket := s.feedback(ctx, req)
	return reply, ticket.Wait(ctx)
}

// decide makes no decision for a caller who gave up while it waited its turn: no one would report
// on it, and its hold could end as assumed spend.
func (s *Service) decide(ctx context.Context, req *pb.DecideRequest) (*pb.DecideResponse, session.Ticket) {
	request, err := requestFromProto(req)
	if err = cmp.Or(allow(ctx, auth.Serve, req.GetSessionId()), err); err != nil {
		return nil, session.Refused(err)
	}
	var answer *session.Answer
	ticket := s.Sessions.Start(req.GetSessionId(), func(s *session.Session, now int64) (err error) {
		if ctx.Err() == nil {
			answer, err = s.Decide(request, now)
		}
		return err
	})
	return answerToProto(answer), ticket
}

func (s *Service) feedback(ctx context.Context, req *pb.FeedbackRequest) (*pb.FeedbackResponse, session.Ticket) {
	report, err := reportFromProto(req)
	if err = cmp.Or(allow(ctx, auth.Serve, req.GetSessionId()), err); err != nil {
		return nil, session.Refused(err)
	}
	reply := &pb.FeedbackResponse{}
	return reply, s.Sessions.Start(req.GetSessionId(), func(s *session.Session, now int64) (err error) {
		reply.Duplicate, err = s.Feedback(report, now)
		return err
	})
}

// Batch implements the API. All its calls are started before any is waited for, so they share a sync.
func (s *Service) Batch(ctx context.Context, req *pb.BatchRequest) (*pb.BatchResponse, error) {
	calls := req.GetCalls()
	if len(calls) > MaxBatchCalls {
		return nil, fault.TooMany("calls", len(calls), MaxBatchCalls)
	}
	results, tickets, bytes := make([]*pb.Result, len(calls)), make([]session.Ticket, len(calls)), 0
	for i, call := range calls {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		results[i], tickets[i] = s.start(ctx, call, bytes < maxReplyBytes)
		bytes += roughSize(results[i].GetDecide())
	}
	for i, ticket := range tickets {
		if err := ticket.Wait(ctx); err != nil {
			results[i].Result = &pb.Result_Error{Error: errorToProto(err)}
		}
	}
	return &pb.BatchResponse{Results: results}, ctx.Err()
}

func (s *Service) start(ctx context.Context, call *pb.Call, hasRoom bool) (*pb.Result, session.Ticket) {
	switch call := call.GetCall().(type) {
	case *pb.Call_Decide:
		if !hasRoom {
			return &pb.Result{}, session.Refused(fault.New(fault.LimitExceeded, "calls", "the batch's reply is full: send this call again, in a smaller batch"))
		}
		reply, ticket := s.decide(ctx, call.Decide)
		return &pb.Result{Result: &pb.Result_Decide{Decide: reply}}, ticket
	case *pb.Call_Feedback:
		reply, ticket := s.feedback(ctx, call.Feedback)
		return &pb.Result{Result: &pb.Result_Feedback{Feedback: reply}}, ticket
	}
	return &pb.Result{}, session.Refused(fault.Invalid("call", "must be a decide or a feedback"))
}

// roughSize is a little over a reply's size on the wire, and much cheaper to find.
func roughSize(reply *pb.DecideResponse) int {
	size := 64*(2+len(reply.GetHeld())) + 8*(len(reply.GetAllocation())+len(reply.GetProbe()))
	for _, pick := range reply.GetPicks() {
		size += 32 + len(pick.GetArmId())
	}
	for _, id := range reply.GetUnknownArmIds() {
		size += 4 + len(id)
	}
	return size
}
