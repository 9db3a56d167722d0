//go:build integration

package integration

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"mime/multipart"
	"net"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/bradfitz/gomemcache/memcache"
	"go.mongodb.org/mongo-driver/v2/bson"

	"kneepoint/images/socialnetwork/apptest"
)

// TestRoutes shares one application, so each part has users of its own.
func TestRoutes(t *testing.T) {
	t.Parallel()
	app := apptest.Start(t)
	for name, test := range map[string]func(client, *apptest.App){
		"timelines stay distinct on one Redis": func(c client, _ *apptest.App) { c.exercise() },
		"a post keeps all its parts":           testPost,
		"paging":                               testPaging,
		"follows":                              testFollows,
		"caches refill":                        testRefill,
		"one registration wins":                testRegistrationRace,
		"bad requests":                         testBadRequests,
		"absolute URL":                         testAbsoluteURL,
		"login":                                testLogin,
		"media":                                testMedia,
	} {
		t.Run(name, func(t *testing.T) { test(client{t: t, url: app.URL}, app) })
	}
	t.Run("metrics", func(t *testing.T) {
		client{t: t, url: app.URL}.post(400, "/wrk2-api/user/unfollow", "")
		gateway := client{t: t, url: app.StatusURL("gateway")}
		gateway.get(200, "/healthz")
		gateway.get(404, "/debug/pprof/")
		contains(t, gateway.get(200, "/metrics").body,
			`socialnetwork_requests_total{code="400",method="/wrk2-api/user/unfollow",server="nginx-thrift"} 1`+"\n")
	})
}

func testPost(c client, app *apptest.App) {
	t := c.t
	c.register(10, 11)
	const text = "50% off; @username_11 @nobody @username_11 http://a.example/path and https://b.example the end"
	answer := c.post(200, "/wrk2-api/post/compose",
		`username=username_10&user_id=10&post_type=2&text=`+text+`&media_ids=["012345678901234567",9007199254740993]&media_types=["png","jpg"]`)
	equal(t, "answer", answer.body, "Successfully upload post\n")

	fromMongo := c.get(200, page("home", 11, 0, 10))
	equal(t, "type", fromMongo.header.Get("Content-Type"), "application/json; charset=utf-8")
	shape := regexp.MustCompile(`"(post_id|req_id|timestamp)":"\d+"`).ReplaceAllString(fromMongo.body, "$1")
	shape = regexp.MustCompile(`http://short-url/[a-zA-Z0-9]{10}`).ReplaceAllString(shape, "SHORT")
	equal(t, "post", shape, `[{post_id,req_id,timestamp,"text":"50% off; @username_11 @nobody @username_11 SHORT/path and SHORT the end",`+
		`"post_type":2,"creator":{"user_id":"10","username":"username_10"},"user_mentions":[{"user_id":"11","username":"username_11"}],`+
		`"media":[{"media_id":"12345678901234567","media_type":"png"},{"media_id":"9007199254740993","media_type":"jpg"}],`+
		`"urls":[{"shortened_url":"SHORT","expanded_url":"http://a.example"},{"shortened_url":"SHORT","expanded_url":"https://b.example"}]}]`+"\n")

	posts := openMongo(t, strings.TrimPrefix(app.Env["POST_STORAGE_MONGODB_URI"], "mongodb://")).Database("post").Collection("post")
	document, err := posts.FindOneAndDelete(t.Context(), bson.M{"creator.user_id": 10}).Raw()
	must(t, err)
	equal(t, "post_id", document.Lookup("post_id").Type, bson.TypeInt64)
	equal(t, "post_type", document.Lookup("post_type").Type, bson.TypeInt32)
	equal(t, "from the cache alone", c.get(200, page("user", 10, 0, 10)).body, fromMongo.body)

	must(t, memcache.New(app.Env["POST_STORAGE_MEMCACHED_ADDR"]).Delete(fmt.Sprint(document.Lookup("post_id").Int64())))
	contains(t, c.get(500, page("user", 10, 0, 10)).body, "does not exist")

	c.compose(11, "bare")
	contains(t, c.get(200, page("user", 11, 0, 1)).body, `"user_mentions":[],"media":[],"urls":[]`)
}

func testPaging(c client, _ *apptest.App) {
	c.register(20, 21)
	c.follow(21, 20)
	for i := range 5 {
		c.compose(20, fmt.Sprint(i))
	}
	for timeline, user := range map[string]int{"user": 20, "home": 21} {
		c.expectTexts(page(timeline, user, 0, 2), "4", "3")
		c.expectTexts(page(timeline, user, 3, 13), "1", "0")
		for _, empty := range [][3]int{{user, 5, 15}, {user, 2, 2}, {user, 0, 0}, {user, 3, 1}, {user, -1, 5}, {999, 0, 10}} {
			equal(c.t, fmt.Sprint(timeline, empty), c.get(200, page(timeline, empty[0], empty[1], empty[2])).body, "[]\n")
		}
	}
}

func testFollows(c client, _ *apptest.App) {
	c.register(30, 31)
	c.compose(30, "before any follower")
	equal(c.t, "answer", c.post(200, "/wrk2-api/user/follow", "user_id=31&followee_id=30").body, "Success!\n")
	c.follow(31, 30)
	c.compose(30, "while followed")
	c.post(200, "/wrk2-api/user/unfollow", "user_name=username_31&followee_name=username_30")
	c.compose(30, "afterwards")
	c.expectTexts(page("home", 31, 0, 10), "while followed")
	c.expectTexts(page("home", 30, 0, 10))
}

func testRefill(c client, app *apptest.App) {
	t := c.t
	c.register(40, 41)
	c.follow(41, 40)
	c.follow(41, 40)
	c.compose(40, "old")
	redis := openRedis(t, strings.TrimPrefix(app.Env["USER_TIMELINE_REDIS_URL"], "redis://"))
	equal(t, "keys lost", redis.Del(t.Context(), "40:followers", "40:user-timeline").Val(), 2)
	c.compose(40, "new")
	c.expectTexts(page("home", 41, 0, 10), "new", "old")
	c.expectTexts(page("user", 40, 0, 10), "new", "old")
	equal(t, "followers", redis.ZCard(t.Context(), "40:followers").Val(), 1)
	equal(t, "posts", redis.ZCard(t.Context(), "40:user-timeline").Val(), 2)

	item, err := memcache.New(app.Env["USER_MEMCACHED_ADDR"]).Get("username_40:user_id")
	must(t, err)
	equal(t, "cached id", string(item.Value), "40")
}

func testRegistrationRace(c client, _ *apptest.App) {
	var mutex sync.Mutex
	var racers sync.WaitGroup
	statuses := map[int]int{}
	for id := 50; id < 58; id++ {
		racers.Go(func() {
			r, _ := c.try(http.MethodPost, "/wrk2-api/user/register", fmt.Sprint("first_name=f&last_name=l&username=wanted&password=p&user_id=", id))
			mutex.Lock()
			defer mutex.Unlock()
			statuses[r.status]++
		})
	}
	racers.Wait()
	equal(c.t, "statuses", fmt.Sprint(statuses), "map[200:1 409:7]")
}

func testBadRequests(c client, _ *apptest.App) {
	c.register(60)
	const compose = "/wrk2-api/post/compose"
	for _, test := range []struct {
		status                   int
		method, path, body, want string
	}{
		{409, "POST", "/wrk2-api/user/register", registration(60), "already exists"},
		{409, "POST", "/wrk2-api/user/register", registration(60) + "&username=other", "the id 60"},
		{400, "POST", "/wrk2-api/user/register", registration(61) + "&password=", "Incomplete arguments: password"},
		{400, "POST", "/wrk2-api/user/follow", "user_id=60&followee_name=username_60", "Incomplete arguments"},
		{400, "POST", "/wrk2-api/user/follow", "user_id=60&followee_id=x", "followee_id"},
		{404, "POST", "/wrk2-api/user/follow", "user_name=username_60&followee_name=no one", `Follow Failed: user "no one"`},
		{400, "POST", compose, composition(60, ""), "Incomplete arguments: text"},
		{400, "POST", compose, composition(60, "x&post_type=4"), "post_type"},
		{400, "POST", compose, composition(60, `x&media_ids=[1,2]&media_types=["png"]`), "2 media_ids but 1"},
		{413, "POST", compose, composition(60, strings.Repeat("x", 256<<10)), "over 262144 bytes"},
		{400, "GET", "/wrk2-api/home-timeline/read?user_id=60&start=0", "", "Incomplete arguments: stop"},
		{400, "GET", "/wrk2-api/user-timeline/read?user_id=60&start=0&stop=2147483648", "", "stop"},
		{405, "GET", compose, "", ""},
		{404, "GET", "/", "", ""},
	} {
		contains(c.t, c.expect(test.status, test.method, test.path, test.body).body, test.want)
	}
	c.expectTexts(page("user", 60, 0, 10))
}

func testAbsoluteURL(c client, app *apptest.App) {
	conn, err := net.Dial("tcp", app.Address("gateway"))
	must(c.t, err)
	defer func() { _ = conn.Close() }()
	must(c.t, conn.SetDeadline(time.Now().Add(time.Minute)))
	body := composition(70, "raw text")
	_, err = fmt.Fprintf(conn, "POST http://localhost:8080/wrk2-api/post/compose HTTP/1.1\r\nHost: elsewhere\r\nContent-Length: %d\r\n\r\n%s", len(body), body)
	must(c.t, err)
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	must(c.t, err)
	must(c.t, response.Body.Close())
	c.expectTexts(page("user", 70, 0, 10), "raw text")
}

func testLogin(c client, _ *apptest.App) {
	t := c.t
	login := func(name string) client {
		form := "first_name=f&last_name=l&password=pw&username=" + name
		equal(t, "after registering", c.post(302, "/api/user/register", form).header.Get("Location"), "../../index.html")
		c.post(409, "/api/user/register", form)
		c.post(401, "/api/user/login", form+"&password=wrong")
		answer := c.post(302, "/api/user/login", form)
		equal(t, "after login", answer.header.Get("Location"), "../../main.html?username="+name)
		cookie, err := http.ParseSetCookie(answer.header.Get("Set-Cookie"))
		must(t, err)
		return client{t, c.url, http.Header{"Cookie": {"login_token=" + cookie.Value}}}
	}
	reader, writer := login("the+reader"), login("writer")
	c.post(401, "/api/user/login", "username=stranger&password=pw")

	const pair = "user_name=the+reader&followee_name=writer"
	equal(t, "after following", c.post(302, "/api/user/follow", pair).header.Get("Location"), "../../contact.html")
	writer.post(200, "/api/post/compose", "text=a+%26+b&post_type=0")
	reader.expectTexts("/api/home-timeline/read?start=0&stop=5", "a & b")
	writer.expectTexts("/api/user-timeline/read?start=0&stop=5", "a & b")

	// The generated id is above 2^53, and must come through the token unrounded.
	var followees []map[string]string
	must(t, json.Unmarshal([]byte(reader.get(200, "/api/user/get_followee").body), &followees))
	equal(t, "followees", len(followees), 1)
	contains(t, writer.get(200, "/api/user-timeline/read?start=0&stop=5").body, `"creator":{"user_id":"`+followees[0]["followee_id"]+`"`)
	contains(t, writer.get(200, "/api/user/get_follower").body, `[{"follower_id":"`)
	c.post(200, "/api/user/unfollow", pair)
	equal(t, "followers", writer.get(200, "/api/user/get_follower").body, "[]\n")

	for _, stranger := range []client{c, {t, c.url, http.Header{"Cookie": {"login_token=nonsense"}}}} {
		stranger.post(401, "/api/post/compose", "text=x&post_type=0")
		for _, path := range []string{"home-timeline/read", "user-timeline/read", "user/get_follower", "user/get_followee"} {
			stranger.get(401, "/api/"+path+"?start=0&stop=1")
		}
	}
	equal(t, "CORS", c.expect(204, http.MethodOptions, "/api/user/login", "").header.Get("Access-Control-Allow-Origin"), "*")
}

func testMedia(c client, app *apptest.App) {
	t := c.t
	c.url = app.MediaURL
	upload := func(status int, name, content string) reply {
		var body bytes.Buffer
		form := multipart.NewWriter(&body)
		file, err := form.CreateFormFile("media", name)
		must(t, err)
		_, err = file.Write([]byte(content))
		must(t, err)
		must(t, form.Close())
		return client{t, c.url, http.Header{"Content-Type": {form.FormDataContentType()}}}.post(status, "/upload-media", body.String())
	}
	// The last is more than a document holds, and a whole number of parts.
	for _, content := range []string{"", "\x89PNG\x00\xff", strings.Repeat("12345678", 17<<17)} {
		var stored map[string]string
		must(t, json.Unmarshal([]byte(upload(200, "my.cat.png", content).body), &stored))
		equal(t, "media_type", stored["media_type"], "png")
		file := c.get(200, "/get-media?filename="+stored["media_id"]+".png")
		equal(t, "the file came back unchanged", file.body == content, true)
		equal(t, "type", file.header.Get("Content-Type"), "image/png")
		c.get(404, "/get-media?filename="+stored["media_id"]+".jpg")
	}
	contains(t, upload(400, "cat", "x").body, "extension")
	contains(t, c.post(400, "/upload-media", "x").body, "multipart")
	c.get(400, "/get-media")
	c.get(400, "/get-media?filename=cat.png")
}
