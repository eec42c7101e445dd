//! A headless Chromium, driven over a pipe by the DevTools protocol.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::{Running, Sandbox, wait_until};

/// The protocol's pipes are descriptors 3 and 4.
const LAUNCH: &str = "exec chromium --headless --no-sandbox --disable-gpu --disable-background-networking \
    --host-resolver-rules='MAP * ~NOTFOUND, EXCLUDE 127.0.0.1' --user-data-dir=profile --remote-debugging-pipe \
    3<&0 4>&1 </dev/null >/dev/null 2>&1";
const PHONE_WIDTH: u32 = 375;
/// What scripts may use.
const HELPERS: &str = "
    const one = (selector) => document.querySelector(selector);
    const all = (selector) => [...document.querySelectorAll(selector)];
    const text = (selector) => one(selector)?.textContent;
    const texts = (selector) => all(selector).map((node) => node.textContent);
    const count = (selector) => all(selector).length;";

/// One tab at a phone's width. A console message, or a request to another host, fails the test.
pub(crate) struct Chromium {
    process: Running,
    messages: Receiver<Value>,
    session: Option<Value>,
    calls: u64,
    /// How the address of every request must begin.
    origin: String,
}

impl Chromium {
    pub(crate) fn start(sandbox: &Sandbox) -> Self {
        let mut command = Command::new("sh");
        command.args(["-c", LAUNCH]).current_dir(sandbox.path(""));
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (output, (sender, messages)) = (child.stdout.take().unwrap(), mpsc::channel());
        std::thread::spawn(move || {
            let mut texts = BufReader::new(output).split(0).map_while(Result::ok);
            texts.try_for_each(|text| sender.send(serde_json::from_slice(&text).ok()?).ok())
        });
        let mut tab = Self {
            process: Running(child),
            messages,
            session: None,
            calls: 0,
            origin: String::new(),
        };
        let permissions = ["clipboardReadWrite", "clipboardSanitizedWrite"];
        tab.call("Browser.grantPermissions", json!({"permissions": permissions}));
        let target =
            tab.call("Target.createTarget", json!({"url": "about:blank"}))["targetId"].take();
        let mut attached =
            tab.call("Target.attachToTarget", json!({"targetId": target, "flatten": true}));
        tab.session = Some(attached["sessionId"].take());
        for domain in ["Runtime", "Log", "Network"] {
            tab.call(&format!("{domain}.enable"), json!({}));
        }
        tab.call("Emulation.setFocusEmulationEnabled", json!({"enabled": true}));
        let screen =
            json!({"width": PHONE_WIDTH, "height": 800, "deviceScaleFactor": 1, "mobile": false});
        tab.call("Emulation.setDeviceMetricsOverride", screen);
        tab
    }

    fn try_call(&mut self, method: &str, parameters: Value) -> Result<Value, Value> {
        self.calls += 1;
        let mut call = json!({"id": self.calls, "method": method, "params": parameters});
        if let Some(session) = &self.session {
            call["sessionId"] = session.clone();
        }
        self.process.0.stdin.as_mut().unwrap().write_all(format!("{call}\0").as_bytes()).unwrap();
        loop {
            let mut message =
                self.messages.recv_timeout(Duration::from_secs(120)).expect("chromium answers");
            match message["method"].as_str() {
                Some("Runtime.consoleAPICalled" | "Runtime.exceptionThrown" | "Log.entryAdded") => {
                    panic!("in the console: {message}")
                }
                Some("Network.requestWillBeSent") => {
                    let address = message["params"]["request"]["url"].as_str().unwrap();
                    let own = ["data:", "about:", &self.origin];
                    assert!(
                        own.iter().any(|own| address.starts_with(own)),
                        "a request for {address}"
                    );
                }
                None if message["error"].is_null() => return Ok(message["result"].take()),
                None => return Err(message),
                Some(_) => {}
            }
        }
    }

    fn call(&mut self, method: &str, parameters: Value) -> Value {
        self.try_call(method, parameters).unwrap()
    }

    fn try_eval(&mut self, script: &str) -> Result<Value, Value> {
        let expression = format!("{{ {HELPERS} {script} }}");
        let call = json!({"expression": expression, "awaitPromise": true, "returnByValue": true, "userGesture": true});
        let mut answer = self.try_call("Runtime.evaluate", call)?;
        if answer["exceptionDetails"].is_null() {
            Ok(answer["result"]["value"].take())
        } else {
            Err(answer)
        }
    }

    /// The value of a script's last expression.
    #[track_caller]
    pub(crate) fn eval(&mut self, script: &str) -> Value {
        self.try_eval(script).unwrap()
    }

    /// Waits until an expression holds, even if the page is loaded anew meanwhile.
    pub(crate) fn until(&mut self, holds: &str) {
        wait_until(holds, || self.try_eval(&format!("Boolean({holds})")) == Ok(json!(true)));
    }

    fn load(&mut self, method: &str, parameters: Value) {
        self.eval("window.isOld = true");
        self.call(method, parameters);
        self.until("!window.isOld && document.readyState === 'complete' && text('#count') !== ''");
    }

    /// Opens an address, and checks that the page fits the screen and that no name became markup.
    pub(crate) fn open(&mut self, address: &str) {
        self.load("Page.navigate", json!({"url": "about:blank"}));
        self.origin = address.split_inclusive('/').take(3).collect();
        self.load("Page.navigate", json!({"url": address}));
        let page = "const { scrollWidth, clientWidth } = document.documentElement; [scrollWidth - clientWidth, count('img')]";
        assert_eq!(self.eval(page), json!([0, 0]), "{address}");
    }

    pub(crate) fn reload(&mut self) {
        self.load("Page.reload", json!({}));
    }

    pub(crate) fn click(&mut self, selector: &str) {
        self.eval(&format!("one({}).click()", json!(selector)));
    }

    /// Presses a key, such as `End`, with an element in focus.
    pub(crate) fn press(&mut self, selector: &str, key: &str) {
        self.eval(&format!("one({}).focus()", json!(selector)));
        for kind in ["rawKeyDown", "keyUp"] {
            self.call("Input.dispatchKeyEvent", json!({"type": kind, "key": key}));
        }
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

    /// What a button puts on the clipboard.
    pub(crate) fn copied_by(&mut self, selector: &str) -> String {
        self.eval("one('#copied').textContent = ''");
        self.click(selector);
        self.until("text('#copied') === 'Copied.'");
        self.eval("navigator.clipboard.readText()").as_str().unwrap().to_owned()
    }
}

impl Drop for Chromium {
    fn drop(&mut self) {
        // With its pipe closed it ends its own helpers, which would go on writing to the sandbox.
        drop(self.process.0.stdin.take());
        while self.messages.recv_timeout(Duration::from_secs(10)).is_ok() {}
    }
}
