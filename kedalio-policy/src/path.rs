//! Lexical work on paths.

/// Removes `.`, `..` and repeated or final slashes from an absolute path, without reading the disk.
///
/// ```
/// assert_eq!(kedalio_policy::normalize_path("/srv//app/./src/../docs/"), "/srv/app/docs");
/// ```
pub fn normalize_path(absolute: &str) -> String {
    let mut path = String::with_capacity(absolute.len());
    for name in absolute.split('/') {
        match name {
            "" | "." => {}
            ".." => path.truncate(path.rfind('/').unwrap_or(0)),
            _ => path.extend(["/", name]),
        }
    }
    if path.is_empty() { "/".to_owned() } else { path }
}
