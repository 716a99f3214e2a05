package servertest

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/status"

	"example.com/paceline/internal/fault"
	"example.com/paceline/internal/rpc"
)

// Refused asserts that a call's error carries a reason, with its code, and names a field or none.
func Refused(t testing.TB, err error, reason fault.Reason, field string) {
	t.Helper()
	refusal, info := status.Convert(err), &errdetails.ErrorInfo{}
	for _, detail := range refusal.Details() {
		info, _ = detail.(*errdetails.ErrorInfo)
	}
	assert.Equal(t,
		[]string{rpc.CodeOf[reason].String(), rpc.Domain, string(reason), field},
		[]string{refusal.Code().String(), info.GetDomain(), info.GetReason(), info.GetMetadata()["field"]}, "%v", err)
	assert.Contains(t, refusal.Message(), field)
}
