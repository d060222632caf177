//! Inline SVG icons, drawn as lines on a 24 by 24 grid.

use maud::{Markup, html};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Icon {
    Back,
    Clock,
    Folder,
    Key,
    Plus,
    Sliders,
    Stop,
    Sunrise,
}

/// Hidden from screen readers, since the label beside it carries the meaning.
pub(crate) fn icon(icon: Icon) -> Markup {
    let path = match icon {
        Icon::Back => "M14 6l-6 6 6 6",
        Icon::Clock => "M12 3.5a8.5 8.5 0 1 0 .01 0M12 7.5V12l3 2",
        Icon::Folder => "M3.5 6.5q0-1 1-1H9l2.5 2.5h8q1 0 1 1v8.5q0 1-1 1h-15q-1 0-1-1z",
        Icon::Key => "M7.5 8a4 4 0 1 0 .01 0M11.5 12H21v3M17 12v2.5",
        Icon::Plus => "M12 5v14M5 12h14",
        Icon::Sliders => {
            "M4 8h8m5 0h3M4 16h3m5 0h8M14.5 5.5a2.5 2.5 0 1 0 .01 0M9.5 13.5a2.5 2.5 0 1 0 .01 0"
        }
        Icon::Stop => "M12 3a9 9 0 1 0 .01 0M9.5 9.5h5v5h-5zM11.2 10v4M12.8 10v4",
        Icon::Sunrise => "M2.5 18h19M7 18a5 5 0 0 1 10 0M12 6v3M4.5 10l2 2M19.5 10l-2 2",
    };
    html! { svg.icon viewBox="0 0 24 24" aria-hidden="true" { path d=(path) {} } }
}
