//! What became of every line, and what the figures had to assume.

use super::{Findings, MOST_ROWS, whole};
use crate::logs::{
    DEEPEST, FileError, LONGEST_ROW, LONGEST_VALUE, LineError, MOST_NODES, MOST_PACKING, MOST_UNPACKED, Mark,
    Source,
};
use crate::present::{Block, Grid, Lang};

impl Lang {
    fn line_error(self, error: &LineError) -> String {
        match error {
            LineError::NotJson => self.not_json().into(),
            LineError::CutOff => self.line_cut_off().into(),
            LineError::TooLong => self.line_too_long(
                &(LONGEST_VALUE >> 20).to_string(),
                &whole(MOST_NODES as u64),
                &(LONGEST_ROW >> 20).to_string(),
            ),
            LineError::TooDeep => self.too_deep(&DEEPEST.to_string()),
            LineError::Cells { found, expected } => {
                self.wrong_cells(&found.to_string(), &expected.to_string())
            }
            LineError::BadCount { field, text } => self.bad_count(field, text),
            LineError::BadAmount { field, text } => self.bad_amount(field, text),
            LineError::BadTime { field, text } => self.bad_time(field, text),
            LineError::NoInput => self.no_input().into(),
            LineError::UnknownShape => self.unknown_shape().into(),
        }
    }

    fn file_error(self, error: &FileError) -> String {
        match error {
            FileError::Unreadable(reason) => self.unreadable(reason),
            FileError::NotText => self.not_text().into(),
            FileError::TooLarge => {
                self.unpacks_too_far(&(MOST_UNPACKED >> 30).to_string(), &MOST_PACKING.to_string())
            }
            FileError::NoUsage => self.no_usage().into(),
            FileError::UnknownColumns(headers) => {
                self.unknown_columns(&headers.join(", ").chars().take(400).collect::<String>())
            }
        }
    }

    /// A line for each problem, up to `most` skipped lines of each file. Files that are simply not logs come last.
    pub fn file_problems(self, sources: &[Source], most: usize) -> Vec<String> {
        let mut sources: Vec<&Source> = sources.iter().collect();
        sources.sort_by_key(|source| source.error == Some(FileError::NoUsage));
        let foreign = sources.iter().filter(|source| source.error == Some(FileError::NoUsage)).count();
        let unlisted = foreign.saturating_sub(3);
        sources.truncate(sources.len() - unlisted);
        let mut lines = Vec::new();
        for source in sources {
            let listed = &source.first_skipped[..most.min(source.first_skipped.len())];
            lines.extend(listed.iter().map(|skipped| {
                self.labelled(&format!("{}:{}", source.path, skipped.line), &self.line_error(&skipped.error))
            }));
            let more = Some(source.skipped - listed.len() as u64)
                .filter(|&more| more > 0)
                .map(|more| self.more_skipped(&whole(more)));
            lines.extend(
                more.into_iter()
                    .chain(source.error.iter().map(|error| self.file_error(error)))
                    .map(|text| self.labelled(&source.path, &text)),
            );
        }
        lines.extend((unlisted > 0).then(|| self.files_without_usage(&whole(unlisted as u64))));
        lines
    }

    fn note(self, mark: Mark) -> &'static str {
        match mark {
            Mark::Unauditable => self.note_unauditable(),
            Mark::Unpriced => self.note_unpriced(),
            Mark::Undated => self.note_undated(),
            Mark::ZoneAssumed => self.note_zone_assumed(),
            Mark::Aggregate => self.note_aggregate(),
            Mark::ReadAsExclusive => self.note_read_as_exclusive(),
            Mark::Overlap => self.note_overlap(),
            Mark::TtlAssumed => self.note_ttl_assumed(),
            Mark::LowerBound => self.note_lower_bound(),
            Mark::TierUnlisted => self.note_tier_unlisted(),
            Mark::OutputPartial => self.note_output_partial(),
            Mark::NotCharged => self.note_not_charged(),
            Mark::UnclearBill => self.note_unclear_bill(),
            Mark::Trace => self.note_trace(),
            Mark::IdReused => self.note_id_reused(),
            _ => "",
        }
    }
}

impl Findings<'_> {
    fn notes(&self, is_wanted: fn(Mark) -> bool) -> Vec<String> {
        let notes = self.report.notes.iter().filter(|(mark, _)| is_wanted(**mark));
        notes
            .map(|(&mark, &records)| self.lang.records_noted(&whole(records), self.lang.note(mark)))
            .collect()
    }

    fn bears_on_total(mark: Mark) -> bool {
        matches!(
            mark,
            Mark::Trace
                | Mark::Unauditable
                | Mark::Unpriced
                | Mark::LowerBound
                | Mark::TierUnlisted
                | Mark::Undated
        )
    }

    /// What a reader must know before trusting the totals.
    pub(super) fn warnings(&self) -> Vec<String> {
        let unread = self
            .report
            .problems
            .iter()
            .filter(|source| source.error.as_ref().is_some_and(|error| *error != FileError::NoUsage))
            .count() as u64;
        let lost = (self.report.skipped + unread > 0)
            .then(|| self.lang.some_unread(&whole(self.report.skipped), &whole(unread)));
        lost.into_iter().chain(self.notes(Self::bears_on_total)).collect()
    }

    pub(super) fn coverage_blocks(&self) -> Vec<Block> {
        let (lang, report, log) = (self.lang, self.report, &self.audit.log);
        let [files, records, duplicates, ignored, skipped] = [
            report.files_read as u64,
            log.records.len() as u64,
            report.duplicates,
            report.ignored,
            report.skipped,
        ]
        .map(whole);
        let formats: std::collections::BTreeSet<&str> =
            log.sources.iter().flat_map(|source| source.formats.iter().copied()).collect();
        let sentences = [
            lang.lines_accounted(&files, &records, &duplicates, &ignored, &skipped),
            lang.formats_found(&formats.into_iter().collect::<Vec<_>>().join(", ")),
            lang.prices_of(&report.prices.to_string()),
        ];
        let row = |model: &crate::audit::PricedAs| {
            let name = if model.logged.is_empty() { lang.not_given() } else { &model.logged };
            vec![
                name.into(),
                model.listed.as_ref().map_or(lang.unpriced().into(), |listed| listed.join(" · ")),
                whole(model.requests),
            ]
        };
        let mut blocks = vec![Block::Text(lang.paragraph(sentences))];
        let problems: Vec<String> =
            lang.file_problems(&report.problems, 10).into_iter().take(MOST_ROWS).collect();
        blocks.extend(
            [self.notes(|mark| !Self::bears_on_total(mark)), problems]
                .into_iter()
                .filter(|lines| !lines.is_empty())
                .map(Block::List),
        );
        blocks.extend(super::shortened(
            lang,
            Grid::new(
                lang.priced_as(),
                &[lang.logged_as(), lang.priced_as(), lang.requests()],
                report.models.iter().map(row).collect(),
            ),
        ));
        blocks
    }
}
