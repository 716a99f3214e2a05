package rpc

import (
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	pb "example.com/paceline/gen/paceline/v1"
	"example.com/paceline/internal/feature"
	"example.com/paceline/internal/optimizer/regression"
)

func appendGiven(dst []feature.Given, message *pb.Features) []feature.Given {
	for name, category := range message.GetCategories() {
		dst = append(dst, feature.Given{Name: name, Category: category})
	}
	for name, number := range message.GetNumbers() {
		dst = append(dst, feature.Given{Name: name, Number: number, Numeric: true})
	}
	return dst
}

func featuresFromProto(message *pb.Features, source feature.Source) *feature.Set {
	return feature.NewSet(source, appendGiven(nil, message))
}

// featureBuffers are the memory of the features of a group's requests.
type featureBuffers struct {
	sets   []feature.Set
	given  []feature.Given
	hashed []feature.Feature
}

func (b *featureBuffers) reset() {
	clear(b.sets)
	clear(b.given)
	b.sets, b.given, b.hashed = b.sets[:0], b.given[:0], b.hashed[:0]
}

func (b *featureBuffers) fromProto(message *pb.Features, source feature.Source) *feature.Set {
	first := len(b.given)
	b.given = appendGiven(b.given, message)
	return b.close(first, source)
}

// close makes a set of the features given from first on, or nil of none.
func (b *featureBuffers) close(first int, source feature.Source) *feature.Set {
	if len(b.given) == first {
		return nil
	}
	b.sets = append(b.sets, feature.Set{Given: slices.Clip(b.given[first:])})
	set := &b.sets[len(b.sets)-1]
	b.hashed = set.Hash(b.hashed, source)
	return set
}

// FeaturesToProto returns nil for nil.
func FeaturesToProto(set *feature.Set) *pb.Features {
	if set == nil {
		return nil
	}
	message := &pb.Features{Categories: map[string]string{}, Numbers: map[string]float64{}}
	for _, given := range set.Given {
		if given.Numeric {
			message.Numbers[given.Name] = given.Number
		} else {
			message.Categories[given.Name] = given.Category
		}
	}
	return message
}

// WithoutFeatures returns a copy of a message with none, at any depth.
func WithoutFeatures[M proto.Message](message M) M {
	clone := proto.CloneOf(message)
	clearFeatures(clone.ProtoReflect())
	return clone
}

var featuresName = proto.MessageName(&pb.Features{})

func clearFeatures(message protoreflect.Message) {
	for field, value := range message.Range {
		switch {
		case field.Message() == nil || field.IsMap():
		case field.Message().FullName() == featuresName:
			message.Clear(field)
		case field.IsList():
			for i := range value.List().Len() {
				clearFeatures(value.List().Get(i).Message())
			}
		default:
			clearFeatures(value.Message())
		}
	}
}

var sourcePrefixes = map[feature.Source]string{
	feature.OfRequest: "request.", feature.OfArm: "arm.", feature.OfCandidate: "candidate.",
}

func featureReportToProto(r *regression.Report) *pb.FeatureStatus {
	if r == nil {
		return nil
	}
	message := &pb.FeatureStatus{
		Outcomes: r.Outcomes, Weights: r.Weights, Error: r.Error, ErrorWithoutFeatures: r.PlainError,
	}
	for _, i := range r.Importances {
		message.Importances = append(message.Importances,
			&pb.FeatureImportance{Name: sourcePrefixes[i.Source] + i.Name, Share: i.Share})
	}
	return message
}
