//! The full page's frame, and its tie to the address bar.

use cachecurve::plan::{Key, Preset};
use cachecurve::present::{Lang, Theme};
use gloo::timers::callback::Timeout;
use leptos::prelude::*;

use crate::app::Address;
use crate::blocks::button;
use crate::handover::{by_hand, copy_button, dialog};
use crate::state::State;
use crate::{browser, embed, export, inputs, results};

/// A drag becomes one history entry, and Safari limits how often the address may change.
const ADDRESS_DELAY_MS: u32 = 300;

fn follow_in_address(state: State) {
    // Dropping the previous timer cancels it. A faulty link stays in the address until the first edit.
    Effect::new(move |previous: Option<Option<Timeout>>| {
        let url = state.url();
        if previous.is_some() {
            let from = browser::address();
            let write = move || {
                if from == browser::address() {
                    browser::write_address(&url, true);
                }
            };
            return Some(Timeout::new(ADDRESS_DELAY_MS, write));
        }
        if state.link_problems.with_untracked(Vec::is_empty) {
            browser::write_address(&url, false);
        }
        None
    });
}

pub fn page(state: State) -> AnyView {
    follow_in_address(state);
    let (lang, Address(address)) = (state.lang, expect_context());
    let other = if lang == Lang::English { Lang::Chinese } else { Lang::English };
    let switch_language = move |_| {
        let mut link = state.link();
        link.look.lang = Some(other);
        address.set(link.url(&browser::page()));
        Timeout::new(50, || browser::focus("language")).forget();
    };
    let switch_theme =
        move |_| state.set(Key::Theme, if state.theme() == Theme::Dark { "light" } else { "dark" });
    let opener = move |title: &'static str, content: fn(State) -> AnyView| {
        let open = RwSignal::new(false);
        let shown = move || {
            open.get().then(|| untrack(|| dialog(lang, title, content(state), move || open.set(false))))
        };
        (button("", title, move || open.set(true)), shown).into_any()
    };
    let preset =
        move |preset: Preset| button("chip", lang.preset(preset), move || state.apply(&preset.pairs()));
    view! {
        <header>
            <h1>"cachecurve"</h1>
            <p class="tagline">{lang.tagline()}</p>
            <button id="language" lang=other.tag() on:click=switch_language>{lang.other_language()}</button>
            <button aria-label=lang.switch_theme() on:click=switch_theme>"◐"</button>
            <div class="actions">
                {opener(lang.embed(), embed::panel)}
                {opener(lang.export(), export::panel)}
                {copy_button(state, "primary", lang.copy_link(), move || state.url())}
            </div>
        </header>
        <main class="plan">
            <div class="presets" role="group" aria-label=lang.start_from()><span>{lang.start_from()}</span>{Preset::ALL.map(preset)}</div>
            {inputs::form(state)}
            {results::results(state)}
            {by_hand(state)}
        </main>
    }.into_any()
}
