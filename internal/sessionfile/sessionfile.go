// Package sessionfile reads and writes a session as YAML or JSON, with the API's own field names.
package sessionfile

import (
	"fmt"
	"os"

	"google.golang.org/protobuf/encoding/protojson"
	"sigs.k8s.io/yaml"

	pb "example.com/paceline/gen/paceline/v1"
)

// Read returns the session that a file describes.
func Read(path string) (*pb.Session, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	session := &pb.Session{}
	if text, err = yaml.YAMLToJSONStrict(text); err == nil {
		err = protojson.Unmarshal(text, session)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return session, nil
}

// Format returns a session as YAML.
func Format(session *pb.Session) ([]byte, error) {
	text, err := protojson.MarshalOptions{UseProtoNames: true}.Marshal(session)
	if err != nil {
		return nil, err
	}
	return yaml.JSONToYAML(text)
}
