package regression

import "math"

// Window has fading sums of the errors of predictions, and of their variances.
type Window struct{ Error, Variance float64 }

// windows are in clicks' worth of outcomes. The short one sees a large change soon, and the long one a small one.
var windows = [2]float64{30, 500}

const (
	// A longer fieldWindow would let a wrong field's prior narrow until it had no errors to show.
	fieldWindow = 120
	// mostEvents is the most clicks' worth that one outcome ages the past by: that of an even chance.
	mostEvents = 0.25
	// leastGain is the log likelihood that a field must have added to be watched.
	leastGain = 10
	// usualSum is about the size of the sum of a field that matters.
	usualSum = 0.25
)

func (w *Window) add(kept, err, variance float64) {
	w.Error, w.Variance = kept*w.Error+err, kept*kept*w.Variance+variance
}

// alarming says that the errors are beyond chance, where one is at most about so large. The terms in that size allow
// for the skew of a count of few.
func (w *Window) alarming(size float64) bool {
	return square(w.Error) > alarm*alarm*(w.Variance+size*math.Abs(w.Error)/2+size*size)
}

// largestUnit keeps stored evidence well inside a float32.
const largestUnit = 1 << 40

// forget fades all the evidence a little, for an outcome with some error and variance. If rewards have left their
// predicted level, half of it goes at once. No more does, as that may be only the time of day.
func (m *Model) forget(err, variance float64) {
	events := min(variance, mostEvents)
	for i, size := range windows {
		m.Levels[i].add(1-events/size, err, variance)
		if m.Levels[i].alarming(1) {
			m.Levels = [2]Window{}
			m.fade(2)
		}
	}
	m.fade(1 + events/memory)
}

// watch follows how rewards rise with the sum c of a field's terms. If it has mattered, and rewards now fall short of
// it beyond chance, its weights are wrong. It then takes new keys, and is learnt afresh while the others stay.
func (f *Field) watch(c, slope, curvature float64) {
	w := &f.Recent
	w.add(1-min(curvature, mostEvents)/fieldWindow, c*slope, c*c*curvature)
	// A sum that has come to mean nothing leaves an error of twice the fading variance.
	if w.Error < -1.5*w.Variance && f.Gain > leastGain && w.alarming(usualSum) {
		f.Restarts, f.Recent, f.Mean, f.Gain = f.Restarts+1, Window{}, 0, 0
		f.Alone, f.Crossed = Scale{Factor: max(f.Alone.Factor, 1)}, Scale{Factor: max(f.Crossed.Factor, 1)}
	}
}

// key is what the keys of a field's terms are made from.
func (f *Field) key() uint32 { return uint32(f.Key) + f.Restarts*0x9e3779b9 }

// Restart drops all the evidence, where the rewards or the scores that it rests on have proved to be outliers.
func (m *Model) Restart() {
	if !m.Started() {
		return
	}
	m.Range, m.Scores, m.Accuracy = Range{}, Scores{}, Accuracy{}
	m.fade(largestUnit)
	for _, s := range m.scales() {
		*s = unitScale
	}
	for place := range m.Fields {
		m.Fields[place].Alone, m.Fields[place].Crossed = unitScale, unitScale
		m.ChangedFields.Add(place)
	}
}

// fade divides all the evidence by a factor.
func (m *Model) fade(factor float64) {
	m.Unit *= factor
	if m.Unit > largestUnit {
		m.Weights.scale(float32(1 / m.Unit))
		m.Unit = 1
	}
}
