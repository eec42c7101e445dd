//! A headless Chromium or Firefox, driven by WebDriver BiDi.

use std::net::TcpStream;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::time::Duration;

use nix::sys::signal::{Signal, killpg};
use nix::unistd::{Pid, geteuid};
use regex::Regex;
use serde_json::{Value, json};
use tungstenite::WebSocket;

use crate::support::{Running, Sandbox, wait_until};

pub(crate) const PHONE: [u32; 2] = [375, 667];
pub(crate) const WIDE: [u32; 2] = [1280, 800];

/// These keep each browser off the network.
const CHROMIUM_FLAGS: &str = "--headless --disable-gpu --disable-quic --no-first-run \
    --disable-background-networking --disable-component-update --disable-sync";
const NO_HOSTS: &str = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1";
const FIREFOX_PREFERENCES: &str = r#"
    user_pref("network.dns.disabled", true);
    user_pref("network.trr.mode", 5);
    user_pref("network.proxy.type", 0);
    user_pref("network.captive-portal-service.enabled", false);
    user_pref("network.connectivity-service.enabled", false);
    user_pref("dom.push.connection.enabled", false);
    user_pref("app.normandy.enabled", false);
    user_pref("datareporting.policy.dataSubmissionEnabled", false);"#;

/// What scripts may use.
const HELPERS: &str = "
    const one = (selector) => document.querySelector(selector);
    const all = (selector) => [...document.querySelectorAll(selector)];
    const text = (selector) => one(selector)?.textContent;
    const texts = (selector) => all(selector).map((node) => node.textContent);
    const count = (selector) => all(selector).length;
    const box = (selector) => one(selector).getBoundingClientRect();
    const chosen = () => one('#game-list [aria-selected=true]')?.dataset.game;";
/// What a page's own policy blocks would otherwise not be reported.
const REPORT_BLOCKED: &str =
    "() => addEventListener('securitypolicyviolation', (event) => console.error(event.blockedURI))";

#[derive(Clone, Copy)]
pub(crate) enum Browser {
    Chromium,
    Firefox,
}

/// Makes two tests of each function that takes a [`Browser`].
macro_rules! in_both_browsers {
    ($($name:ident),* $(,)?) => {
        mod chromium {$(
            #[test]
            #[ignore = "needs chromium and chromedriver"]
            fn $name() {
                super::$name(crate::browser::Browser::Chromium);
            }
        )*}
        mod slow_firefox {$(
            #[test]
            #[ignore = "needs firefox-esr"]
            fn $name() {
                super::$name(crate::browser::Browser::Firefox);
            }
        )*}
    };
}
pub(crate) use in_both_browsers;

/// A browser with its helper processes, which all end when this is dropped.
struct Processes(Running);

impl Drop for Processes {
    fn drop(&mut self) {
        let _ = killpg(Pid::from_raw(self.0.0.id() as i32), Signal::SIGKILL);
    }
}

impl Browser {
    /// Gives the port on which it listens, and the capabilities to ask it for.
    fn launch(self, home: &Sandbox) -> (Processes, u16, Value) {
        let profile = home.path("profile").display().to_string();
        let (program, arguments, capabilities) = match self {
            Self::Chromium => {
                let own_profile = format!("--user-data-dir={profile}");
                let mut flags = Vec::from_iter(CHROMIUM_FLAGS.split(' '));
                flags.extend([NO_HOSTS, &own_profile]);
                flags.extend(geteuid().is_root().then_some("--no-sandbox"));
                ("chromedriver", vec!["--port=0"], json!({"goog:chromeOptions": {"args": flags}}))
            }
            Self::Firefox => {
                home.write("profile/user.js", FIREFOX_PREFERENCES);
                let flags = ["--headless", "--remote-debugging-port=0", "--profile", &profile];
                ("firefox-esr", flags.to_vec(), json!({}))
            }
        };
        let log = std::fs::File::create(home.path("log")).unwrap();
        let mut command = Command::new(program);
        command.args(arguments).env("HOME", home.path("")).process_group(0);
        let child = command.stdout(log.try_clone().unwrap()).stderr(log).spawn().expect(program);
        let processes = Processes(Running(child));
        let ready = Regex::new(r"(?:successfully on port |ws://127\.0\.0\.1:)(\d+)\D").unwrap();
        wait_until("the browser listens", || ready.is_match(&home.read("log")));
        (processes, ready.captures(&home.read("log")).unwrap()[1].parse().unwrap(), capabilities)
    }
}

/// A value of a script as JSON. What has no such form is null.
fn plain(remote: &Value) -> Value {
    let items = remote["value"].as_array().into_iter().flatten();
    match remote["type"].as_str().unwrap() {
        "array" => items.map(plain).collect(),
        "object" => items.map(|entry| (entry[0].as_str().unwrap(), plain(&entry[1]))).collect(),
        "number" if remote["value"] == "-0" => json!(0),
        "number" | "string" | "boolean" => remote["value"].clone(),
        _ => Value::Null,
    }
}

/// One tab, at first as wide as a phone. A console message, or a request to another host, fails the test.
pub(crate) struct Tab {
    socket: WebSocket<TcpStream>,
    _processes: Processes,
    _home: Sandbox,
    context: Value,
    calls: u64,
    /// How the address of a request may begin.
    origins: Vec<String>,
}

impl Tab {
    pub(crate) fn new(browser: Browser) -> Self {
        let home = Sandbox::new();
        let (processes, port, capabilities) = browser.launch(&home);
        let stream = TcpStream::connect(("127.0.0.1", port)).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(300))).unwrap();
        stream.set_nodelay(true).unwrap();
        let address = format!("ws://127.0.0.1:{port}/session");
        let mut tab = Self {
            socket: tungstenite::client(address, stream).unwrap().0,
            _processes: processes,
            _home: home,
            context: Value::Null,
            calls: 0,
            origins: vec!["data:".to_owned(), "about:".to_owned()],
        };
        tab.call("session.new", json!({"capabilities": {"alwaysMatch": capabilities}}));
        tab.context = tab.call("browsingContext.create", json!({"type": "tab"}))["context"].take();
        let events = ["log.entryAdded", "network.beforeRequestSent"];
        tab.call("session.subscribe", json!({"events": events, "contexts": [tab.context]}));
        tab.call("script.addPreloadScript", json!({"functionDeclaration": REPORT_BLOCKED}));
        tab.resize(PHONE);
        tab
    }

    fn try_call(&mut self, method: &str, parameters: Value) -> Result<Value, Value> {
        self.calls += 1;
        let call = json!({"id": self.calls, "method": method, "params": parameters});
        self.socket.send(call.to_string().into()).unwrap();
        loop {
            let message = self.socket.read().expect("the browser answers");
            let mut message: Value = serde_json::from_str(message.to_text().unwrap()).unwrap();
            match message["method"].as_str() {
                Some("network.beforeRequestSent") => {
                    let address = message["params"]["request"]["url"].as_str().unwrap();
                    let is_own = self.origins.iter().any(|own| address.starts_with(own));
                    assert!(is_own, "a request for {address}");
                }
                Some(_) => panic!("in the console: {message}"),
                None if message["type"] == "success" => return Ok(message["result"].take()),
                None => return Err(message),
            }
        }
    }

    fn call(&mut self, method: &str, parameters: Value) -> Value {
        self.try_call(method, parameters).unwrap()
    }

    fn try_eval(&mut self, script: &str) -> Result<Value, Value> {
        let call = json!({
            "expression": format!("{{ {HELPERS} {script} }}"),
            "target": {"context": self.context},
            "awaitPromise": true,
            "userActivation": true,
        });
        let answer = self.try_call("script.evaluate", call)?;
        if answer["type"] == "success" { Ok(plain(&answer["result"])) } else { Err(answer) }
    }

    /// The value of a script's last expression.
    #[track_caller]
    pub(crate) fn eval(&mut self, script: &str) -> Value {
        self.try_eval(script).unwrap()
    }

    /// Clicks the first link with a text, and waits for a page with a title.
    pub(crate) fn follow(&mut self, link: &str, title: &str) {
        let (link, title) = (json!(link), json!(title));
        let missing = self.eval(&format!(
            "const link = all('a').find((it) => it.innerText === {link} && it.checkVisibility());
             link ? void setTimeout(() => link.click()) : [location.href, texts('a')]"
        ));
        assert_eq!(missing, Value::Null, "no link {link} is shown");
        self.until(&format!("document.readyState === 'complete' && text('h1') === {title}"));
        self.check_page(&title.to_string());
    }

    /// Checks that the page fits the screen and that no name became markup.
    fn check_page(&mut self, name: &str) {
        let page = "const { scrollWidth, clientWidth } = document.documentElement; [scrollWidth - clientWidth, count('img')]";
        assert_eq!(self.eval(page), json!([0, 0]), "{name}");
    }

    /// Waits until an expression holds, even if the page is loaded anew meanwhile.
    pub(crate) fn until(&mut self, holds: &str) {
        wait_until(holds, || {
            let is_true = self.try_eval(&format!("Boolean({holds})")) == Ok(json!(true));
            std::thread::sleep(Duration::from_millis(if is_true { 0 } else { 50 }));
            is_true
        });
    }

    pub(crate) fn resize(&mut self, [width, height]: [u32; 2]) {
        let viewport = json!({"width": width, "height": height});
        let call = json!({"context": self.context, "viewport": viewport});
        self.call("browsingContext.setViewport", call);
    }

    pub(crate) fn open(&mut self, address: &str) {
        self.origins.push(address.split_inclusive('/').take(3).collect());
        for address in ["about:blank", address] {
            let call = json!({"context": self.context, "url": address, "wait": "complete"});
            self.call("browsingContext.navigate", call);
        }
        self.until("text('#count') !== ''");
        self.check_page(address);
    }

    pub(crate) fn reload(&mut self) {
        self.call("browsingContext.reload", json!({"context": self.context, "wait": "complete"}));
        self.until("text('#count') !== ''");
    }

    pub(crate) fn click(&mut self, selector: &str) {
        self.eval(&format!("one({}).click()", json!(selector)));
    }

    fn act(&mut self, device: &str, actions: Vec<Value>) {
        let actions = json!([{"type": device, "id": device, "actions": actions}]);
        self.call("input.performActions", json!({"context": self.context, "actions": actions}));
    }

    /// Moves the mouse to a place in an element, given in shares of its width and height.
    pub(crate) fn point_at(&mut self, selector: &str, [across, down]: [f64; 2]) {
        let selector = json!(selector);
        let place = self.eval(&format!(
            "one({selector}).scrollIntoView({{ block: 'center', inline: 'center' }});
             const {{ x, y, width, height }} = box({selector});
             const place = [x + {across} * width, y + {down} * height].map(Math.round);
             new Promise((done) => requestAnimationFrame(() => setTimeout(done, 0, place)))"
        ));
        self.act("pointer", vec![json!({"type": "pointerMove", "x": place[0], "y": place[1]})]);
    }

    /// Clicks where the mouse is.
    pub(crate) fn click_there(&mut self) {
        let steps = ["pointerDown", "pointerUp"].map(|step| json!({"type": step, "button": 0}));
        self.act("pointer", steps.to_vec());
    }

    /// Presses a key such as `End`, or keys such as `Control+v`, with an element in focus.
    pub(crate) fn press(&mut self, selector: &str, keys: &str) {
        self.eval(&format!("one({}).focus()", json!(selector)));
        let code = |name| match name {
            "Enter" => "\u{e007}",
            "Control" => "\u{e009}",
            "End" => "\u{e010}",
            "Home" => "\u{e011}",
            "ArrowLeft" => "\u{e012}",
            "ArrowRight" => "\u{e014}",
            "ArrowDown" => "\u{e015}",
            letter => letter,
        };
        let codes = Vec::from_iter(keys.split('+').map(code));
        let down = codes.iter().map(|code| json!({"type": "keyDown", "value": code}));
        let up = codes.iter().rev().map(|code| json!({"type": "keyUp", "value": code}));
        self.act("key", down.chain(up).collect());
    }

    /// Gives a box a value, as typing or choosing would.
    pub(crate) fn enter(&mut self, selector: &str, value: &str) {
        let (selector, value) = (json!(selector), json!(value));
        self.eval(&format!(
            "one({selector}).value = {value}; one({selector}).dispatchEvent(new Event('input', {{ bubbles: true }}))"
        ));
    }

    /// Sets one of the game browser's filters, and waits for its list.
    pub(crate) fn filter(&mut self, key: &str, value: &str) {
        self.enter(&format!("#filter-{key}"), value);
        self.until(&format!(
            "(new URLSearchParams(location.hash.slice(1)).get('{key}') ?? '') === {}",
            json!(value)
        ));
    }

    /// What is pasted after a click on a button.
    pub(crate) fn copied_by(&mut self, selector: &str) -> String {
        self.eval(&format!(
            "const button = one({});
             button.classList.remove('copied');
             const copied = new Promise((done) => new MutationObserver(done).observe(button, {{ attributes: true }}));
             button.click();
             const place = Object.assign(document.createElement('textarea'), {{ id: 'pasted', style: 'position: fixed; top: 0' }});
             copied.then(() => document.body.append(place))",
            json!(selector)
        ));
        self.press("#pasted", "Control+v");
        self.until("one('#pasted').value");
        let pasted = self.eval("const { value } = one('#pasted'); one('#pasted').remove(); value");
        pasted.as_str().unwrap().to_owned()
    }
}
