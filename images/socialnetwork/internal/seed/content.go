package seed

import (
	"math/rand/v2"
	"strconv"
	"strings"
)

const (
	lowerAlphabet = "abcdefghijklmnopqrstuvwxyz0123456789"
	textAlphabet  = lowerAlphabet + "ABCDEFGHIJKLMNOPQRSTUVWXYZ"

	textLength = 256
	urlLength  = 64
	// A post has from none to this many each of mentions, URLs and media.
	maxExtras = 5
	// Each user's first post has this much of its text at the end, where an application may lose it.
	tailLength = 8
	// The first letters of a post tell it from every other.
	labelLength = 24
)

func username(user int) string { return "username_" + strconv.Itoa(user) }
func password(user int) string { return "password_" + strconv.Itoa(user) }

// random draws from PCG's raw output, which is the same in every Go version.
type random struct{ source *rand.PCG }

func newRandom(seed, stream uint64) random { return random{rand.NewPCG(seed, stream)} }

func (r random) below(n int) int { return int(r.source.Uint64() % uint64(n)) }

func (r random) text(alphabet string, length int) string {
	letters := make([]byte, length)
	for i := range letters {
		letters[i] = alphabet[r.below(len(alphabet))]
	}
	return string(letters)
}

// postKey names the nth post of an author.
type postKey struct{ author, n int }

// post is what the seeder writes, and so what Verify expects.
type post struct {
	postKey
	text     string
	mentions []int
	urls     []string
	mediaIDs []string
}

// mentionsOf returns the users that a post mentions, and the source of the rest of the post.
// They are drawn first so that Verify can find who is mentioned without writing every text.
func (c Config) mentionsOf(key postKey) ([]int, random) {
	r := newRandom(c.Seed, uint64(key.author)<<32|uint64(key.n))
	mentions := make([]int, r.below(maxExtras+1))
	for i := range mentions {
		mentions[i] = (key.author + 1 + r.below(c.Graph.Users-1)) % c.Graph.Users
	}
	return mentions, r
}

func (c Config) post(key postKey) post {
	mentions, r := c.mentionsOf(key)
	p := post{postKey: key, mentions: mentions}
	letters := r.text(textAlphabet, textLength)
	for range r.below(maxExtras + 1) {
		p.urls = append(p.urls, "http://"+r.text(lowerAlphabet, urlLength))
	}
	for range r.below(maxExtras + 1) {
		p.mediaIDs = append(p.mediaIDs, r.text("123456789", 1)+r.text("0123456789", 17))
	}

	words := []string{letters}
	for _, user := range mentions {
		words = append(words, "@"+username(user))
	}
	words = append(words, p.urls...)
	if key.n == 0 {
		words[0] = letters[:textLength-tailLength]
		words = append(words, letters[textLength-tailLength:])
	}
	p.text = strings.Join(words, " ")
	return p
}

// textUpToLastURL is what DeathStarBench's text service keeps of the post.
func (p post) textUpToLastURL() string {
	if len(p.urls) == 0 {
		return p.text
	}
	last := p.urls[len(p.urls)-1]
	return p.text[:strings.LastIndex(p.text, last)+len(last)]
}

func label(text string) string { return text[:min(len(text), labelLength)] }
