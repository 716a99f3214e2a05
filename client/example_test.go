package client_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"example.com/paceline/client"
	pb "example.com/paceline/gen/paceline/v1"
)

func Example() {
	address, stop := exampleServer()
	defer stop()

	paceline, err := client.New(client.Config{Addresses: []string{address}})
	if err != nil {
		log.Panic(err)
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	_, err = paceline.Service().CreateSession(ctx, &pb.CreateSessionRequest{Session: &pb.Session{
		Id: "sale", Action: pb.Action_ACTION_SLATE, Arms: []*pb.Arm{{Id: "red"}},
	}})
	if err != nil {
		log.Panic(err)
	}

	decision, err := paceline.Decide(ctx, &pb.DecideRequest{SessionId: "sale"})
	if err != nil {
		log.Print(err) // The decision is empty, so nothing is shown.
	}
	for _, pick := range decision.GetPicks() {
		fmt.Println("show", pick.GetArmId())
		paceline.Report(&pb.FeedbackRequest{
			SessionId: "sale", DecisionId: decision.GetDecisionId(), ReportId: "impression",
			Outcomes: []*pb.Outcome{{ArmId: pick.GetArmId()}},
		})
	}
	fmt.Println("lost reports:", paceline.Close(ctx))
	// Output:
	// show red
	// lost reports: <nil>
}
