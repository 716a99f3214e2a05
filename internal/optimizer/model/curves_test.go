package model_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/paceline/internal/optimizer/model"
)

// The record is of 100 shares of about 0.2, each with a return of 30 and an elasticity of 0.6.
func TestARecordWithOnlyABeliefKeepsItsCurve(t *testing.T) {
	arms := model.Arms{Shared: new(model.Shared), Records: []model.Record{{
		Belief:     model.Belief{Exposure: 20, Sum: 600, Squares: 19_000},
		UsualShare: 0.2,
		Response:   model.Response{Spread: 5, Product: -2},
	}}}
	arms.ObserveShare(0, 0.2, 6)
	got := arms.Posteriors([]float64{0.2})[0]
	assert.InDelta(t, 0.6, got.Elasticity, 0.05)
	assert.InEpsilon(t, 0.6*30, got.Slope(0.2), 0.1)
}
