//! The explorer's file. What the page does is tested in a browser: see engine/tests/browser.

use serde_json::Value;

use crate::support::gridwright;

/// The page of a board, and the data in it.
fn page(rules: &str, board: &str) -> (String, Value) {
    let line = format!("graph - --rules {rules} --past-goal -o - --format html");
    let page = gridwright(&line, board).exits(0).stdout;
    let (_, rest) = page.split_once("type=\"application/json\">").unwrap();
    let data = serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap();
    (page, data)
}

#[test]
fn a_page_takes_at_most_100_bytes_a_state() {
    for (rules, board, states) in [
        ("klotski", "BAAC\nBAAC\nDEEF\nDGHF\nI..J\n", 25_955),
        ("sliding-tiles", "1 2 3\n4 5 6\n7 8 0\n", 181_440),
    ] {
        let (page, data) = page(rules, board);
        assert_eq!(data["size"], states);
        assert!(page.len() <= 100 * states, "{rules} takes {} bytes", page.len());
    }
}
