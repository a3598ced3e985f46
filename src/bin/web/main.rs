//! The page: Leptos views and browser glue over the library.

#![allow(
    clippy::redundant_closure_for_method_calls,
    reason = "a method of Report is not generic over its lifetime"
)]

mod app;
mod audit;
mod blocks;
mod browser;
mod card;
mod chart;
mod compare;
mod controls;
mod embed;
mod export;
mod fields;
mod handover;
mod inputs;
mod page;
mod picker;
mod remote;
mod results;
mod state;

fn main() {
    leptos::mount::mount_to_body(app::App);
}
