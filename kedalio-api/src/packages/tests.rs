//! Tests of which addresses may be downloaded.

use url::Url;

use super::*;

fn url(text: &str) -> Url {
    text.parse().unwrap()
}

fn with_index(kind: IndexKind, address: &str) -> (Downloads, Index) {
    let (mut downloads, index) = (Downloads::default(), Index::new(kind, address).unwrap());
    downloads.add_index(index.clone());
    (downloads, index)
}

#[test]
fn an_index_serves_only_what_is_below_it() {
    let (downloads, _) = with_index(IndexKind::Npm, "https://me:secret@A.test:443/npm");
    let permits = |address: &str| downloads.permit(&url(address)).is_some();
    for path in ["npm", "npm/", "npm/@scope%2fname", "npm/a/-/a..b.tgz", "npm/-/search?text=a"] {
        assert!(permits(&format!("https://a.test/{path}")), "{path}");
    }
    let climbing = ["../b", "%2e%2e/b", "..%2fb", "%252e%252e%252fb", "..;/b", "a/..%5c..%5cb"];
    for path in climbing {
        assert!(!permits(&format!("https://a.test/npm/{path}")), "{path}");
    }
    for other in ["https://a.test/npm2/a", "http://a.test:443/npm/a", "https://a.test:444/npm/a"] {
        assert!(!permits(other), "{other}");
    }
}

#[test]
fn a_listed_file_is_asked_for_exactly_as_it_was_listed() {
    let mut downloads = Downloads::default();
    downloads.add_locked(url("https://b.test/a-1+cpu.whl?v=1"));
    let sent = |path| {
        let download = downloads.permit(&url(&format!("https://b.test/{path}")))?;
        (!download.is_below_index).then(|| download.url.to_string())
    };
    assert_eq!(sent("%61-1%2Bcpu.whl?v=1").unwrap(), "https://b.test/a-1+cpu.whl?v=1");
    let metadata = sent("a-1+cpu.whl.metadata?v=1").unwrap();
    assert_eq!(metadata, "https://b.test/a-1+cpu.whl.metadata?v=1");
    for other in ["a-1+cpu.whl", "a-1+cpu.whl?v=1&data", "a.metadata-1+cpu.whl?v=1", ""] {
        assert_eq!(sent(other), None, "{other}");
    }
}

#[test]
fn only_the_pages_that_an_index_writes_name_downloads() {
    let pages = [
        (IndexKind::Npm, "a @s/a @s%2fa", "a/-/a.json a/1.0.0 -/ping a?x"),
        (IndexKind::Python, "a/", "a.html a/docs/ a/a-1.whl"),
        (IndexKind::Cargo, "config.json", "3/a/abc a/config.json"),
        (IndexKind::Plain, "", "a/ a config.json"),
    ];
    for (kind, pages, others) in pages {
        let index = Index::new(kind, "https://a.test/i").unwrap();
        let is_page = |path: &str| index.has_page(&url(&format!("https://a.test/i/{path}")));
        assert!(pages.split_whitespace().all(is_page), "{kind:?}");
        assert!(!others.split_whitespace().any(is_page), "{kind:?}");
    }
}

#[test]
fn a_link_counts_only_if_it_leads_to_an_archive_over_tls() {
    let (mut downloads, index) = with_index(IndexKind::Python, "https://a.test/simple");
    let page = url("https://a.test/simple/a/");
    let mut add = |link| downloads.add_link(&index, &page, link).map(String::from);
    assert_eq!(add("../../f/a-1.whl#sha256=0").unwrap(), "https://a.test/f/a-1.whl");
    assert_eq!(add("https://b.test/a-1.tar.gz").unwrap(), "https://b.test/a-1.tar.gz");
    for link in ["https://c.test/", "http://c.test/a.whl", "https://c.test/?.whl", "file:///a.whl"]
    {
        assert_eq!(add(link), None, "{link}");
    }
    assert!(!downloads.has_host(&endpoint_of(&url("https://c.test"))));
}

#[test]
fn a_redirect_that_the_run_may_have_chosen_allows_nothing() {
    let (mut downloads, index) = with_index(IndexKind::Python, "https://a.test");
    let mut follow = |from: &str, to: &str| {
        let from = downloads.permit(&url(from)).unwrap();
        downloads.add_redirect(&from, to);
        downloads.permit(&url(to))
    };
    for from in ["go?to=YQ", "/2130706433/", "go/C.test/data", "%5cc", "go/https:c"] {
        assert_eq!(
            follow(&format!("https://a.test/{from}"), "https://c.test/data"),
            None,
            "{from}"
        );
    }
    assert_eq!(follow("https://a.test/a.whl", "http://c.test/a.whl"), None);

    assert_eq!(follow("https://a.test/a.whl", "https://b.test/1?sig=2").unwrap().page_of, None);
    assert!(follow("https://b.test/1?sig=2", "https://d.test/3").is_some());
    assert_eq!(follow("https://a.test/a/", "https://b.test/a/").unwrap().page_of, Some(index));
}

#[test]
fn a_files_name_tells_its_page() {
    let page = |kind, file: &str| {
        let index = Index::new(kind, "https://a.test/i").unwrap();
        Some(index.page_for(&url(&format!("https://b.test/x/{file}")))?.path().to_owned())
    };
    assert_eq!(page(IndexKind::Python, "A_b-1-py3-none-any.whl.metadata").unwrap(), "/i/a-b/");
    assert_eq!(page(IndexKind::Python, "a.b-c-1.0.tar.gz").unwrap(), "/i/a-b-c/");
    assert_eq!(page(IndexKind::Npm, "@s/a/-/a-1.tgz").unwrap(), "/i/@s%2fa");
    assert_eq!(page(IndexKind::Npm, "a/-/a-1.tgz").unwrap(), "/i/a");
    assert_eq!(page(IndexKind::Python, "data"), None);
    assert_eq!(page(IndexKind::Python, "a%3Fdata-1.whl"), None);
}
