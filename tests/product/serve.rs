//! The server behind the page, spoken to as a browser would and as none should.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use crate::support::program;

const COIN: &str = "game \"Coin\"; output u8; seed x: u16; event toss { x = x * 5 + 1; emit x >> 15; }";
/// Its loops are too long to walk, so `cycle` uses all its steps.
const WIDE: &str = "game \"Wide\"; output u8; seed x: u40;
    event toss { x = (x ^ (x >> 17)) * 0x5DEECE66D + (x * x >> 9) + 11; emit x >> 39; }";

struct Server {
    child: Child,
    port: u16,
}

impl Drop for Server {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

fn serve(port: u16) -> Command {
    let mut command = program();
    command.args(["serve", "--no-open", "--threads", "1", "--port", &port.to_string()]);
    command
}

impl Server {
    fn start() -> Self {
        let mut child = serve(0).stdout(Stdio::piped()).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(child.stdout.take().unwrap()).read_line(&mut line).unwrap();
        let port = line.trim().strip_prefix("Lucksmith is at http://127.0.0.1:").unwrap().trim_end_matches('/');
        Self { child, port: port.parse().unwrap() }
    }

    /// HTTP/1.0 has the reply come whole, with no chunks.
    fn send(&self, start: &str, headers: &str, body: &[u8]) -> Reply {
        let mut stream = TcpStream::connect(("127.0.0.1", self.port)).unwrap();
        let head = format!("{start} HTTP/1.0\r\n{headers}Content-Length: {}\r\n\r\n", body.len());
        stream.write_all(&[head.as_bytes(), body].concat()).ok();
        let mut lines = BufReader::new(stream);
        let head: Vec<_> = lines.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
        Reply { status: head[0].split(' ').nth(1).unwrap().parse().unwrap(), head: head.join("\n"), lines }
    }

    fn get(&self, path: &str, host: &str) -> Reply {
        self.send(&format!("GET {path}"), &format!("Host: {host}\r\n"), b"")
    }

    fn post(&self, path: &str, body: impl AsRef<[u8]>) -> Reply {
        self.send(&format!("POST {path}"), "Host: localhost\r\nContent-Type: application/json\r\n", body.as_ref())
    }

    fn ask(&self, question: Value, model: &str, recording: Value) -> Reply {
        let games = [json!({ "name": "mine.luck", "text": model })];
        self.post("/ask", json!({ "question": question, "games": games, "recording": recording }).to_string())
    }

    fn ask_for_long(&self) -> Reply {
        self.ask(json!({ "find": {} }), WIDE, json!({ "text": "0 1 1 0 ".repeat(8) }))
    }
}

struct Reply {
    status: u16,
    head: String,
    lines: BufReader<TcpStream>,
}

impl Reply {
    fn line(&mut self) -> Value {
        let mut line = String::new();
        self.lines.read_line(&mut line).unwrap();
        serde_json::from_str(&line).expect(&line)
    }

    /// The line after those of progress.
    fn last(mut self) -> Value {
        std::iter::repeat_with(|| self.line()).find(|line| line["job"].is_null()).unwrap()
    }
}

#[test]
fn the_page_needs_nothing_from_elsewhere() {
    let server = Server::start();
    for path in ["/", "/page.js", "/style.css", "/icon.svg", "/library.json"] {
        let reply = server.get(path, &format!("127.0.0.1:{}", server.port));
        assert_eq!(reply.status, 200, "{path}");
        assert!(reply.head.contains("content-security-policy: default-src 'none'"), "{}", reply.head);
    }
}

#[test]
fn an_answer_is_the_report_of_the_command_line() {
    let answer = Server::start().ask(json!({ "odds": { "n": 3 } }), COIN, Value::Null).last();
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("mine.luck"), COIN).unwrap();
    let mut command = program();
    let printed = command.args(["odds", "mine.luck", "-n", "3", "--json"]).current_dir(&folder).output().unwrap();
    assert_eq!(answer["answer"]["report"], serde_json::from_slice::<Value>(&printed.stdout).unwrap());
    assert_eq!(answer["answer"]["blocks"][0]["topic"], "total");
}

#[test]
fn an_error_has_its_place_as_an_editor_counts() {
    let reply = Server::start().ask(json!({ "show": {} }), "game \"\u{1F352}\";\noutput nothing;", Value::Null).last();
    let place = json!({ "name": "mine.luck", "setting": null, "param": null, "line": 2, "start": 18, "end": 25 });
    assert_eq!(reply["problems"][0]["place"], place);
}

#[test]
fn other_sites_are_refused() {
    let server = Server::start();
    for host in ["example.test", "localhost.example.test", "127.0.0.1.example.test:80", "localhost:80@example.test", ""]
    {
        assert_eq!(server.get("/", host).status, 403, "{host}");
    }
    let from = |origin: &str, kind: &str| {
        let headers = format!("Host: localhost:7\r\nOrigin: {origin}\r\nContent-Type: {kind}\r\n");
        server.send("POST /stop", &headers, b"{\"job\": 0}").status
    };
    assert_eq!(from("http://localhost:7", "application/json"), 200);
    assert_eq!(from("http://localhost:7", "text/plain"), 415);
    for origin in ["http://example.test", "http://localhost:8", "null"] {
        assert_eq!(from(origin, "application/json"), 403, "{origin}");
    }
}

#[test]
fn no_request_reads_a_file() {
    let server = Server::start();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("seven.txt").to_str().unwrap().to_owned();
    std::fs::write(&path, "1").unwrap();
    for page in ["/Cargo.toml", "/../Cargo.toml", "/%2e%2e/Cargo.toml"] {
        assert_eq!(server.get(page, "localhost").status, 404, "{page}");
    }
    for recording in [json!({ "text": path }), json!({ "name": path })] {
        assert!(server.ask(json!({ "audit": {} }), COIN, recording).last()["error"].is_string());
    }
    let model = format!("{COIN} param p: u8 = 0;");
    let games = [json!({ "name": "mine.luck", "text": model, "set": [["p", format!("@{path}")]] })];
    let reply = server.post("/ask", json!({ "question": { "show": {} }, "games": games }).to_string());
    assert!(reply.last()["error"].is_string());
}

#[test]
fn no_request_names_a_file_to_write() {
    let server = Server::start();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("written");
    let questions = [
        json!({ "find": { "out": path } }),
        json!({ "find": { "checkpoint": path } }),
        json!({ "guess": { "out": path } }),
    ];
    for question in questions {
        assert_eq!(server.ask(question, COIN, json!({ "text": "0 1 1" })).status, 400);
    }
    assert_eq!(server.ask(json!({ "verify": { "code": path } }), COIN, Value::Null).status, 400);
    assert!(server.ask(json!({ "verify": {} }), COIN, Value::Null).last()["error"].is_string());
    assert!(!path.exists());
}

#[test]
fn it_outlives_bad_requests() {
    let server = Server::start();
    for body in ["", "{", "null", "{\"question\": {\"odds\": {\"n\": -1}}, \"games\": []}", &"[".repeat(100_000)] {
        assert_eq!(server.post("/ask", body).status, 400);
    }
    assert_eq!(server.post("/ask", vec![b' '; (40 << 20) + 1]).status, 413);
    assert!(server.post("/ask", "{\"question\": {\"odds\": {}}, \"games\": []}").last()["error"].is_string());
    TcpStream::connect(("127.0.0.1", server.port)).unwrap().write_all(b"\0\xFF\r\n\r\n").unwrap();
    assert_eq!(server.ask(json!({ "check": {} }), COIN, Value::Null).last()["answer"]["report"]["passed"], true);
}

#[test]
fn a_job_that_is_stopped_gives_what_it_knows() {
    let server = Server::start();
    let mut reply = server.ask_for_long();
    assert_eq!(server.post("/stop", json!({ "job": reply.line()["job"] }).to_string()).status, 200);
    assert_eq!(reply.last()["answer"]["report"]["method"], "partial");
}

#[test]
fn jobs_are_capped_and_end_when_nobody_waits_for_them() {
    let server = Server::start();
    let waiting = Vec::from_iter((0..12).map(|_| server.ask_for_long()));
    assert!(waiting.iter().all(|reply| reply.status == 200));
    assert_eq!(server.ask_for_long().status, 429);
    drop(waiting);
    let check = || {
        std::thread::sleep(std::time::Duration::from_millis(20));
        server.ask(json!({ "check": {} }), COIN, Value::Null)
    };
    let reply = std::iter::repeat_with(check).take(3000).find(|reply| reply.status == 200).unwrap();
    assert_eq!(reply.last()["answer"]["report"]["passed"], true);
}

#[test]
fn a_longer_recording_gives_what_it_would_by_itself() {
    let count = |server: &Server, seen: &str| {
        server.ask(json!({ "find": {} }), COIN, json!({ "text": seen })).last()["answer"]["report"]["count"].clone()
    };
    let server = Server::start();
    for seen in ["0", "0 1", "0 1 1 0", "0 1 0", "0 1 0 ? 1", "1 1"] {
        let alone = count(&Server::start(), seen);
        assert!(alone.is_number() && count(&server, seen) == alone, "{seen}");
    }
}

#[test]
fn a_port_that_is_taken_is_named() {
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port();
    let output = serve(port).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains(&format!("port {port} cannot be used")));
}
