//! A grid as an HTML table, with its footnotes.

use cachecurve::present::{Cell, Grid};
use leptos::prelude::*;

use super::elements::{group, text};

/// `name` draws the cell that names a row, from the row's position and its text.
pub fn table_with(class: &str, grid: &Grid, name: &dyn Fn(usize, String) -> AnyView) -> AnyView {
    let header = |_, title: &str, class: &'static str| {
        view! { <th scope="col" class=class>{title.to_owned()}</th> }.into_any()
    };
    table_under(
        &header,
        class,
        grid,
        &(0..grid.rows.len()).collect::<Vec<_>>(),
        name,
    )
}

/// The rows at these positions. `header` draws a column's, from its position, its title and its class.
pub fn table_under(
    header: &dyn Fn(usize, &str, &'static str) -> AnyView,
    class: &str,
    grid: &Grid,
    rows: &[usize],
    name: &dyn Fn(usize, String) -> AnyView,
) -> AnyView {
    let alignments: Vec<&str> = (0..grid.headers.len())
        .map(|column| {
            if grid.is_text_column(column) {
                "words"
            } else {
                ""
            }
        })
        .collect();
    let header = |(column, (title, &class)): (usize, (&String, _))| header(column, title, class);
    let cell = |(cell, &class): (String, _)| view! { <td class=class>{cell}</td> };
    let row = |&index: &usize| {
        let mut cells: Vec<String> = grid.rows[index].iter().map(Cell::shown).collect();
        view! {
            <tr class:best={grid.highlighted == Some(index)}>
                <th scope="row" class="words">{name(index, cells.remove(0))}</th>
                {cells.into_iter().zip(&alignments[1..]).map(cell).collect_view()}
            </tr>
        }
    };
    let class = format!(
        "scroller {class} {}",
        if grid.ends_in_words() { "worded" } else { "" }
    );
    let table = view! {
        <div class=class tabindex="0" role="group" aria-label=grid.title.clone()>
            <table>
                <thead><tr>{grid.headers.iter().zip(&alignments).enumerate().map(header).collect_view()}</tr></thead>
                <tbody>{rows.iter().map(row).collect_view()}</tbody>
            </table>
        </div>
    };
    let notes = grid.notes.iter().map(|note| text("hint", note));
    group(
        "blocks",
        [table.into_any()].into_iter().chain(notes).collect(),
    )
}

pub fn table(grid: &Grid) -> AnyView {
    table_with("", grid, &|_, text| text.into_any())
}
