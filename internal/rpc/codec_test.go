package rpc

import (
	"bytes"
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "example.com/paceline/gen/paceline/v1"
	"example.com/paceline/internal/decision"
	"example.com/paceline/internal/feature"
)

func randomFeatures(rng *rand.Rand) *pb.Features {
	f := &pb.Features{Categories: map[string]string{}, Numbers: map[string]float64{}}
	for range rng.IntN(4) {
		f.Categories[strconv.Itoa(rng.IntN(5))] = "é" + strconv.Itoa(rng.IntN(3))
		f.Numbers[strconv.Itoa(rng.IntN(5))] = float64(rng.IntN(3))
	}
	return f
}

func randomCosts(rng *rand.Rand) map[string]int64 {
	costs := map[string]int64{}
	for range rng.IntN(4) {
		costs[strconv.Itoa(rng.IntN(5))] = rng.Int64N(1000) - 5
	}
	return costs
}

// randomCalls set every field that the lists have.
func randomCalls(rng *rand.Rand) (*pb.DecideRequest, *pb.FeedbackRequest) {
	request := &pb.DecideRequest{SessionId: "s", Time: &timestamppb.Timestamp{Seconds: 1e9}, Floor: rng.Int64N(2)}
	report := &pb.FeedbackRequest{SessionId: "s", DecisionId: "d", More: true}
	if rng.IntN(4) > 0 {
		request.Candidates, request.Features = &pb.Candidates{}, randomFeatures(rng)
	}
	for i := 0; request.GetCandidates() != nil && i < rng.IntN(6); i++ {
		c := &pb.Candidate{ArmId: strconv.Itoa(i), MaxCost: randomCosts(rng), Features: randomFeatures(rng)}
		if rng.IntN(2) == 0 {
			c.Score = new(float64(rng.IntN(3)))
		}
		request.Candidates.Arms = append(request.Candidates.Arms, c)
		report.Outcomes = append(report.Outcomes, &pb.Outcome{
			ArmId: c.GetArmId(), Reward: c.GetScore(), Cost: randomCosts(rng), MinBidToWin: rng.Int64N(300),
			Unused: rng.IntN(2) == 0, Lost: rng.IntN(2) == 0, Clicked: rng.IntN(2) == 0,
		})
	}
	return request, report
}

func encoded(t testing.TB, messages ...proto.Message) (all []byte) {
	for _, message := range messages {
		one, err := proto.MarshalOptions{Deterministic: true}.Marshal(message)
		require.NoError(t, err)
		all = append(all, one...)
	}
	return all
}

func batchOf(request *pb.DecideRequest, report *pb.FeedbackRequest) *pb.BatchRequest {
	return &pb.BatchRequest{Calls: []*pb.Call{
		{Call: &pb.Call_Decide{Decide: request}}, {Call: &pb.Call_Feedback{Feedback: report}},
	}}
}

func viaCodec(data []byte, message proto.Message) error {
	return NewCodec().Unmarshal(mem.BufferSlice{mem.SliceBuffer(data)}, message)
}

// asSessionsSeeIt decodes a message, and prints what its calls come to.
func asSessionsSeeIt(decode func([]byte, proto.Message) error, data []byte, message proto.Message) (seen []string) {
	if decode(data, message) != nil {
		return nil
	}
	var calls []*pb.Call
	switch m := message.(type) {
	case *pb.DecideRequest:
		calls = batchOf(m, nil).GetCalls()[:1]
	case *pb.FeedbackRequest:
		calls = batchOf(nil, m).GetCalls()[1:]
	case *pb.BatchRequest:
		calls = m.GetCalls()
	}
	var g group
	for _, call := range calls {
		var request decision.Request
		var report decision.Report
		err := g.requestFromProto(&request, call.GetDecide())
		if cmp.Or(err, g.reportFromProto(&report, call.GetFeedback())) != nil {
			return nil
		}
		seen = append(seen,
			fmt.Sprint(request.ID, request.Time, request.Listed, request.Exchange, printed(request.Features)),
			fmt.Sprint(report.DecisionID, report.More, report.Outcomes))
		for _, c := range request.Candidates {
			seen = append(seen, fmt.Sprint(c.Arm, c.Score, c.Scored, c.MaxCost, printed(c.Features)))
		}
	}
	return seen
}

func printed(set *feature.Set) (given []string) {
	for i := range set.All() {
		given = append(given, fmt.Sprint(set.Given[i]), fmt.Sprint(set.Hashed[i]))
	}
	slices.Sort(given)
	return given
}

func checkAgainstProtobuf(t *testing.T, data []byte) {
	for _, kind := range []proto.Message{&pb.DecideRequest{}, &pb.FeedbackRequest{}, &pb.BatchRequest{}} {
		require.Equal(t, asSessionsSeeIt(proto.Unmarshal, data, proto.Clone(kind)),
			asSessionsSeeIt(viaCodec, data, proto.Clone(kind)), "%T from %x", kind, data)
	}
}

// Two messages in a row are one, with fields and keys that are given twice. A changed byte makes most other forms.
func TestEncodedListsAreReadAsProtobufReadsThem(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 1500 {
		request, report := randomCalls(rng)
		other, _ := randomCalls(rng)
		for _, data := range [][]byte{
			encoded(t, request), encoded(t, report), encoded(t, request, other), encoded(t, batchOf(request, report)),
		} {
			checkAgainstProtobuf(t, data)
			checkAgainstProtobuf(t, data[:rng.IntN(len(data))])
			data[rng.IntN(len(data))] ^= 1 << rng.IntN(8)
			checkAgainstProtobuf(t, data)
		}
	}
}

func FuzzEncodedLists(f *testing.F) {
	request, report := randomCalls(rand.New(rand.NewPCG(2, 2)))
	for _, message := range []proto.Message{request, report, batchOf(request, report)} {
		f.Add(encoded(f, message))
	}
	f.Fuzz(checkAgainstProtobuf)
}

func TestUsualListsNeedNoMessagesAndComeBackWhole(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	for range 200 {
		request, report := randomCalls(rng)
		var batch pb.BatchRequest
		require.NoError(t, viaCodec(encoded(t, batchOf(request, report)), &batch))
		keptRequest, keptReport := batch.GetCalls()[0].GetDecide(), batch.GetCalls()[1].GetFeedback()
		assert.Nil(t, keptRequest.GetCandidates())
		assert.Empty(t, keptReport.GetOutcomes())
		var g group
		assert.True(t, g.readRequestLists(new(decision.Request), keptRequest.ProtoReflect().GetUnknown()))
		assert.True(t, g.readOutcomes(new(decision.Report), keptReport.ProtoReflect().GetUnknown()))

		whole, err := Decoded(keptRequest)
		require.NoError(t, err)
		assert.True(t, proto.Equal(request, whole))
		var forwarded pb.BatchRequest
		require.NoError(t, proto.Unmarshal(encoded(t, &batch), &forwarded))
		assert.True(t, proto.Equal(batchOf(request, report), &forwarded))
	}
}

func TestANewerClientsFieldIsForwarded(t *testing.T) {
	data := append(encoded(t, &pb.DecideRequest{SessionId: "s"}), 15<<3|varint, 1)
	var request pb.DecideRequest
	require.NoError(t, viaCodec(data, &request))
	assert.Equal(t, data, encoded(t, &request))
}

func TestOneFeatureRepeatedTakesLittleMemory(t *testing.T) {
	entries := bytes.Repeat([]byte{1<<3 | delimited, 0}, 100_000)
	var request pb.DecideRequest
	require.NoError(t, viaCodec(protowire.AppendBytes([]byte{featuresTag}, entries), &request))
	var g group
	require.NoError(t, g.requestFromProto(new(decision.Request), &request))
	assert.Less(t, len(g.features.given), 1000)
}
