//! Browser tests of what all screens share: live updates, keyboard use and cross-site protection.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use kedalio_testkit::e2e::TestServer;
use serde_json::json;

use crate::driver::{Browser, ENTER, TAB};
use crate::fixture::AppFixture;

/// Serves one page from another port of the server's address, and returns that port. A browser
/// sends the session's cookie from there, so only the app's own checks stand in the way.
fn serve_other_site(server: &TestServer, page: String) -> u16 {
    let ip = server.owner.url.trim_start_matches("http://").split(':').next().unwrap();
    let listener = TcpListener::bind((ip, 0)).unwrap();
    let port = listener.local_addr().unwrap().port();
    let answer = format!("HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n{page}");
    std::thread::spawn(move || {
        for mut connection in listener.incoming().flatten() {
            let lines = BufReader::new(&connection).lines().map_while(Result::ok);
            lines.take_while(|line| !line.is_empty()).for_each(drop);
            // The browser also opens connections that it never uses.
            let _ = connection.write_all(answer.as_bytes());
        }
    });
    port
}

#[test]
fn a_lost_connection_shows_and_the_page_then_catches_up() {
    let mut server = AppFixture::bare_server();
    let browser = Browser::signed_in(&server);
    let lead = server.team(json!({}));
    browser.sees_in("#at-work", "Lead the work");
    browser.run("window.isSamePage = true");

    server.kill();
    browser.sees("Connection lost");
    browser.audit("today-offline");
    server.restart();
    lead.post("finish", json!({"summary": "All is well"})).ok();
    browser.sees_in("#ended", "All is well");
    browser.does_not_see("Connection lost");
    browser.until("window.isSamePage");

    // The first Tab and Enter pass the navigation, and the next reach the screen's own buttons.
    browser.open("/");
    browser.keys(&format!("{TAB}{ENTER}{TAB}{TAB}{ENTER}"));
    browser.arrives_at("/teams/new");

    browser.open("/teams/none");
    browser.sees("There is no team none");
    browser.audit("not-found");
}

#[test]
fn no_other_site_and_no_stray_tap_answers_a_request() {
    let server = AppFixture::bare_server();
    let browser = Browser::signed_in(&server);
    let lead = server.team(json!({}));
    browser.sees("Nothing waits for you");

    // A tap lands in the instant when an update puts Allow on the page.
    browser.run(
        "new MutationObserver(() => {
            const tap = new MouseEvent('click', { bubbles: true, cancelable: true, detail: 1 });
            window.tapCounted ??= document.querySelector('[value=allow]')?.dispatchEvent(tap);
        }).observe(document.body, { childList: true, subtree: true })",
    );
    let request = lead.ask("pnpm publish");
    browser.until("window.tapCounted === false");

    let page = format!("{}/requests/{request}", browser.run("return origin").as_str().unwrap());
    let trap = format!(
        "<iframe src='{page}'></iframe>
         <form method=post action='{page}'><button name=answer value=allow>Win</button></form>"
    );
    let trap = format!("http://localhost:{}/", serve_other_site(&server, trap));
    browser.command("POST", "/url", json!({"url": trap}));
    browser.command("POST", "/frame", json!({"id": 0}));
    browser.until("location.protocol === 'chrome-error:'");
    browser.command("POST", "/frame", json!({"id": null}));
    browser.press("Win");
    browser.sees("Another site cannot send Kedalio's forms");
    assert_eq!(server.owner.request(&request)["state"], "pending");

    // Nor would a script run, if one ever got into a page.
    let inject = "const script = document.createElement('script');
        script.text = 'window.ran = true'; document.body.append(script); return !!window.ran";
    assert_eq!(browser.run(inject), false);

    browser.open("/");
    browser.click("Allow");
    browser.sees("Nothing waits for you");
    assert_eq!(server.owner.request(&request)["state"], "allowed");
}
