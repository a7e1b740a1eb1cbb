//! The end date's column.

use serde_json::{Value, json};

use super::workbooks::{row, workbook_with};
use super::{export, person, upload};
use crate::support::{App, Reply};

const END_OF_MARCH: &str = "2047-04-01T00:00:00Z";

async fn dry_run(app: &App, file: impl AsRef<[u8]>) -> Reply {
    app.admin().send("POST", "/v1/people.csv?dry_run=true", file).await
}

async fn of_ana(app: &App, cell: &str) -> Reply {
    dry_run(app, format!("email,End date\nana@example.com,\"{cell}\"")).await
}

fn first_end(reply: &Reply) -> Value {
    reply.expect(200)["people"][0]["changed"][0]["after"].take()
}

#[tokio::test]
async fn every_usual_spelling_of_a_day_means_its_end() {
    let app = App::start().await;
    for cell in [
        "2047-03-31",
        "2047/3/31",
        "2047.03.31",
        "20470331",
        "31/03/2047",
        "3/31/2047",
        "3/31/47",
        "31.3.2047",
        "31.03.47",
        "31-03-2047",
        "31 Mar 2047",
        "31-MAR-47",
        "March 31, 2047",
        "Sunday, March 31st, 2047",
        "ngày 31 tháng 3 năm 2047",
        "53782",
        "3/31/2047 0:00",
        "3/31/2047 12:00:00 AM",
        "2047-03-31T00:00:00",
        "2047-04-01T07:00:00+07:00",
    ] {
        assert_eq!(first_end(&of_ana(&app, cell).await), END_OF_MARCH, "{cell}");
    }
    for cell in ["2047-03-31 17:30", "3/31/2047 5:30 PM", "53782.7291666667"] {
        assert_eq!(first_end(&of_ana(&app, cell).await), "2047-03-31T17:30:00Z", "{cell}");
    }
    for never in ["", "9999-12-31", "12/31/9999", "2958465"] {
        assert_eq!(of_ana(&app, never).await.expect(200)["changes"], json!({}), "{never}");
    }
    for cell in
        ["soon", "31/02/2047", "March 2047", "2047", "31/3", "47-03-31", "310347", "1960-01-01"]
    {
        let detail = of_ana(&app, cell).await.refused(422, "invalid_request");
        assert_eq!(detail, format!("row 2: {cell:?} is not an end date such as 2027-03-31"));
    }
    for (properties, serial) in [("", "53782"), (r#"<workbookPr date1904="1"/>"#, "52320")] {
        let cells = format!(r#"<c t="str"><v>ana@example.com</v></c><c s="1"><v>{serial}</v></c>"#);
        let sheet = format!(
            "<sheetData>{}<row>{cells}</row></sheetData>",
            row(&["Email", "Ngày kết thúc"])
        );
        let file = workbook_with(properties, &[("People", "visible", &sheet)], "");
        assert_eq!(first_end(&dry_run(&app, file).await), END_OF_MARCH);
    }
}

#[tokio::test]
async fn a_day_that_could_be_two_is_read_as_the_other_rows_are_or_refused() {
    let app = App::start().await;
    let beside = async |others: &str| {
        dry_run(&app, format!("email,ends_at\nana@example.com,3/4/2047\n{others}")).await
    };
    assert_eq!(first_end(&beside("bo@example.com,31/3/2047").await), "2047-04-04T00:00:00Z");
    assert_eq!(first_end(&beside("bo@example.com,3/31/2047").await), "2047-03-05T00:00:00Z");
    for others in
        ["", "bo@example.com,2047-03-31", "bo@example.com,31/3/2047\ncy@example.com,3/31/2047"]
    {
        assert_eq!(
            beside(others).await.refused(422, "invalid_request"),
            r#"row 2: "3/4/2047" could be 2047-04-03 or 2047-03-04; write it as one of those"#
        );
    }
}

#[tokio::test]
async fn a_day_ends_in_the_persons_zone_and_one_that_has_passed_suspends_them() {
    let app = App::start().await;
    let file = "email,timezone,last day\nana@example.com,Asia/Ho_Chi_Minh,2047-03-31\nbo@example.com,,2020-01-31";
    assert_eq!(dry_run(&app, file).await.expect(200)["rows_suspending"], 1);
    upload(&app.admin(), file).await.expect(200);
    assert_eq!(person(&app, "ana").await["ends_at"], "2047-03-31T17:00:00Z");
    assert_eq!(person(&app, "bo").await["suspended"], true);
    for again in [file.to_owned(), export(&app).await] {
        assert_eq!(upload(&app.admin(), again).await.expect(200)["changes"], json!({}));
    }
    upload(&app.admin(), "email,ends_at\nana@example.com,").await.expect(200);
    assert_eq!(person(&app, "ana").await["ends_at"], Value::Null);
}
