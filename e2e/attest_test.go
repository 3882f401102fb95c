package e2e

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"encoding/base64"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hiddeco/sshsig"
	vsa "github.com/in-toto/attestation/go/predicates/vsa/v1"
	intoto "github.com/in-toto/attestation/go/v1"
	"github.com/rogpeppe/go-internal/testscript"
	"github.com/secure-systems-lab/go-securesystemslib/dsse"
	"github.com/secure-systems-lab/go-securesystemslib/signerverifier"
	"golang.org/x/crypto/ssh"
	"google.golang.org/protobuf/encoding/protojson"

	"rein/internal/testenv"
	"rein/internal/testenv/script"
)

func TestOthersAcceptAnAttestation(t *testing.T) {
	needs := testenv.Tool(t, "jq", "openssl")
	if version, err := exec.Command("openssl", "version").Output(); err != nil || bytes.HasPrefix(version, []byte("LibreSSL")) {
		t.Skip("OpenSSL 3 is missing")
	}
	page, err := os.ReadFile(filepath.Join("..", "docs", "attest.md"))
	if err != nil {
		t.Fatal(err)
	}
	_, recipe, _ := strings.Cut(string(page), "```sh\n")
	recipe, _, _ = strings.Cut(recipe, "```")

	params := script.Params("testdata/attest")
	setUp := params.Setup
	params.Setup = func(e *testscript.Env) error {
		err := setUp(e)
		e.Vars = append(needs.Apply(e.Vars), "RECIPE="+recipe)
		return err
	}
	params.Cmds["envelope"] = checkEnvelope
	testscript.Run(t, params)
}

// checkEnvelope is the command envelope FILE KEY RESULT.
func checkEnvelope(ts *testscript.TestScript, _ bool, args []string) {
	var envelope dsse.Envelope
	ts.Check(json.Unmarshal([]byte(ts.ReadFile(args[0])), &envelope))
	key, err := signerverifier.LoadKey([]byte(ts.ReadFile(args[1])))
	ts.Check(err)
	public, err := signerverifier.NewED25519SignerVerifierFromSSLibKey(key)
	ts.Check(err)
	verifier, err := dsse.NewEnvelopeVerifier(public)
	ts.Check(err)
	_, payload, err := verifier.VerifyAndDecode(context.Background(), &envelope)
	ts.Check(err)
	checkStatement(ts, payload, args[2])

	for i := range payload {
		changed, forged := bytes.Clone(payload), envelope
		changed[i] ^= 1
		forged.Payload = base64.StdEncoding.EncodeToString(changed)
		if _, err := verifier.Verify(context.Background(), &forged); err == nil {
			ts.Fatalf("the envelope verifies with byte %d changed", i)
		}
	}
	checkIsNoRecord(ts, envelope, public.Public().(ed25519.PublicKey))
}

// checkStatement reads strictly, so a field that in-toto or SLSA does not define is a failure.
func checkStatement(ts *testscript.TestScript, payload []byte, result string) {
	var statement intoto.Statement
	ts.Check(protojson.Unmarshal(payload, &statement))
	ts.Check(statement.Validate())
	predicate, err := protojson.Marshal(statement.GetPredicate())
	ts.Check(err)
	var summary vsa.VerificationSummary
	ts.Check(protojson.Unmarshal(predicate, &summary))
	ts.Check(summary.GetTimeVerified().CheckValid())
	policy := intoto.ResourceDescriptor{Uri: summary.GetPolicy().GetUri(), Digest: summary.GetPolicy().GetDigest()}
	ts.Check(policy.Validate())
	if got := summary.GetVerificationResult(); got != result {
		ts.Fatalf("the result is %s, want %s", got, result)
	}
}

// checkIsNoRecord dresses the envelope's signature as SSHSIG, which must then be refused for what it signed.
func checkIsNoRecord(ts *testscript.TestScript, envelope dsse.Envelope, key ed25519.PublicKey) {
	public, err := ssh.NewPublicKey(key)
	ts.Check(err)
	blob, err := base64.StdEncoding.DecodeString(envelope.Signatures[0].Sig)
	ts.Check(err)
	payload, err := envelope.DecodeB64Payload()
	ts.Check(err)
	signed, signature := dsse.PAE(envelope.PayloadType, payload), &ssh.Signature{Format: public.Type(), Blob: blob}
	ts.Check(public.Verify(signed, signature))
	for _, namespace := range []string{"rein-auto", "rein-hand"} {
		dressed := &sshsig.Signature{
			Version: 1, PublicKey: public, Namespace: namespace, HashAlgorithm: sshsig.HashSHA512, Signature: signature,
		}
		for _, message := range [][]byte{payload, signed} {
			if sshsig.Verify(bytes.NewReader(message), dressed, public, sshsig.HashSHA512, namespace) == nil {
				ts.Fatalf("the signature passes for one in %s", namespace)
			}
		}
	}
}
