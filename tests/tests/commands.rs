//! The command line, as a user meets it.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::Value;
use wasd_tests::{Folder, WASD, number, numbers};

/// The documented formula, from the file alone.
fn by_the_formula(model: &Value, row: &[f64]) -> f64 {
    let list = |value: &Value| value.as_array().unwrap().clone();
    let standard: Vec<f64> = list(&model["features"])
        .iter()
        .zip(row)
        .map(|(it, x)| (x - number(&it["mean"])) / number(&it["scale"]))
        .collect();
    let neuron = |neuron: &Value| {
        let input = number(&neuron["bias"])
            + list(&neuron["b"]).iter().zip(&standard).map(|(b, u)| number(b) * u).sum::<f64>();
        number(&neuron["weight"]) * number(&neuron["a"]) / (1.0 + (-input).exp())
    };
    number(&model["target"]["mean"])
        + number(&model["target"]["scale"])
            * list(&model["neurons"]).iter().map(neuron).sum::<f64>()
}

#[test]
fn the_demo_shows_robust_training_paying_after_drift() {
    let folder = Folder::with_sensor();
    let models = &folder.json("demo --data-out demo.csv")["models"];
    let (plain, robust) = (&models[1], &models[2]);
    assert!(
        number(&plain["new"]) < number(&robust["new"])
            && number(&robust["drifted"]) < 0.5 * number(&plain["drifted"])
    );
    assert_eq!(numbers(&folder.read("demo.csv")).len(), 2000);
}

#[test]
fn predictions_and_errors_follow_from_the_model_file() {
    let folder = Folder::with_sensor();
    folder.fit("--tolerance cell=5,humidity=2%");
    let model: Value = serde_json::from_str(&folder.read("model.json")).unwrap();
    let (rows, predicted) = (
        numbers(&folder.read("sensor.csv")),
        numbers(&folder.wasd("predict model.json sensor.csv --bounds")),
    );
    let mut squares = 0.0;
    for (row, line) in rows.iter().zip(&predicted) {
        assert!(
            (line[0] - by_the_formula(&model, row)).abs() < 1e-9
                && line[1] < line[0]
                && line[0] < line[2]
        );
        squares += (line[0] - row[4]).powi(2) / 300.0;
    }

    let scores = folder.json("evaluate model.json sensor.csv --attack-out attack.csv");
    assert!((number(&scores["rmse"]) - squares.sqrt()).abs() < 1e-9 && scores["rows"] == 300);
    let mut squares = 0.0;
    for particle in numbers(&folder.read("attack.csv")) {
        let (row, moved) = (&rows[particle[0] as usize], &particle[2..]);
        assert!(
            (moved[0] - row[0]).abs() <= 5.0 + 1e-9
                && (moved[3] - row[3]).abs() <= 0.02 * row[3] + 1e-9
                && moved[1..3] == row[1..3]
        );
        squares += particle[1] * (by_the_formula(&model, moved) - moved[4]).powi(2) / 300.0;
    }
    let (attacked, certified) =
        (number(&scores["attacked_rmse"]), number(&scores["certified_rmse"]));
    assert!(
        (attacked - squares.sqrt()).abs() < 1e-9
            && attacked <= certified
            && certified < 1.05 * attacked
    );
}

#[test]
fn evaluate_gives_curves_accuracies_and_reasons() {
    let folder = Folder::with_sensor();
    folder.fit("");
    let curve = folder.json("evaluate model.json sensor.csv --ball 0,0.05,0.2");
    let attacked: Vec<f64> = curve["curve"]
        .as_array()
        .unwrap()
        .iter()
        .map(|point| number(&point["attacked_rmse"]))
        .collect();
    assert!(
        (attacked[0] - number(&curve["rmse"])).abs() < 1e-9
            && attacked[0] < attacked[1]
            && attacked[1] < attacked[2]
    );
    let priced = folder.json("evaluate model.json sensor.csv --cost 10");
    assert!(number(&priced["robust_objective"]) <= number(&priced["certified_objective"]));

    folder.fit("--activation squared-relu");
    let unbounded = folder.json("evaluate model.json sensor.csv");
    assert!(
        unbounded["certified_rmse"].is_null()
            && unbounded["reason"].as_str().unwrap().contains("infinite")
    );

    let classes = numbers(&folder.read("sensor.csv"))
        .iter()
        .map(|row| format!("{},{},{}\n", row[0], row[1], row[4] > 300.0))
        .collect::<Vec<_>>();
    folder.write("sensor.csv", "cell,infrared,gas_ppm\n".to_owned() + &classes.concat());
    folder.fit("--loss logistic --ball 0.2");
    let scores = folder.json("evaluate model.json sensor.csv");
    let [clean, attacked, certified] =
        ["accuracy", "attacked_accuracy", "certified_accuracy"].map(|key| number(&scores[key]));
    assert!(
        clean > 0.95 && clean > attacked && attacked >= certified && certified > 0.8,
        "{scores}"
    );
}

#[test]
fn the_report_compares_models_and_keeps_names_as_text() {
    let folder = Folder::with_sensor();
    folder.write(
        "sensor.csv",
        folder
            .read("sensor.csv")
            .replace("cell", "<script>alert(1)</script>")
            .replace("humidity", "=1+1"),
    );
    let command = "fit sensor.csv --target gas_ppm --neurons 16 --epochs 100 --ball 0.1";
    let fit = folder.json(&format!(
        "{command} --out reported.json --report report.html --sweep --attack-out attack.csv"
    ));
    assert_eq!(
        (
            &fit["test_rows"],
            fit["models"].as_array().unwrap().len(),
            fit["sweep"].as_array().unwrap().len()
        ),
        (&60.into(), 3, 6)
    );
    assert!(
        number(&fit["value"]) > 0.0 && number(&fit["r_a"]) < 0.05 && fit["r_m_method"].is_string(),
        "{fit}"
    );
    let page = folder.read("report.html");
    assert!(
        !page.contains("<script")
            && page.contains("alert(1)")
            && !page.contains("://")
            && !page.contains("NaN")
    );
    assert_eq!(page.matches("<svg").count(), 4);
    assert!(
        folder.read("attack.csv").starts_with(
            "row,weight,<script>alert(1)</script>,infrared,temperature,'=1+1,gas_ppm\n"
        )
    );
    assert_eq!(
        folder.json("evaluate reported.json attack.csv --weights weight --plain")["rows"],
        600
    );

    folder.wasd(&format!("{command} --out bare.json --no-report"));
    assert_eq!(folder.read("bare.json"), folder.read("reported.json"));
}

#[test]
fn fit_says_when_the_line_wins() {
    let folder = Folder::with_sensor();
    // The last rows lie beyond the rest, where only a line can follow.
    folder.write(
        "line.csv",
        (0..100).fold("x,y\n".to_owned(), |file, step| {
            format!("{file}{},{}\n", 5 + 2 * step, 3 * step + step % 3)
        }),
    );
    let text = folder.wasd(
        "fit line.csv --target y --out model.json --holdout last --holdout-share 0.5 --epochs 100",
    );
    assert!(
        text.contains("On 50 rows held out from the end") && text.contains("The line wins"),
        "{text}"
    );
    assert_eq!(
        folder.json("fit line.csv --target y --out model.json --test line.csv --epochs 10")["test_rows"],
        100
    );
}

#[test]
fn a_seed_gives_one_model_whatever_the_threads() {
    let folder = Folder::with_sensor();
    let small = folder.read("sensor.csv");
    let (header, body) = small.split_once('\n').unwrap();
    for table in [small.clone(), format!("{header}\n{}", body.repeat(120))] {
        folder.write("table.csv", table);
        let model = |options: &str| {
            folder.wasd(&format!("fit table.csv --target gas_ppm --out model.json --no-report --neurons 8 --epochs 3 {options}"));
            folder.read("model.json")
        };
        assert!(
            model("--threads 1") == model("--threads 2")
                && model("--threads 1") == model("--threads 7")
        );
        assert_ne!(model("--seed 0"), model("--seed 1"));
    }
}

#[test]
fn a_workbook_gives_the_same_model_as_its_csv() {
    let folder = Folder::with_sensor();
    folder.fit("");
    let (from_csv, csv) = (folder.read("model.json"), folder.read("sensor.csv"));
    let mut workbook = rust_xlsxwriter::Workbook::new();
    workbook.add_worksheet().write(0, 0, "Cover sheet").unwrap();
    let (sheet, date) =
        (workbook.add_worksheet(), rust_xlsxwriter::Format::new().set_num_format("yyyy-mm-dd"));
    sheet
        .write(0, 1, "Calibration run")
        .unwrap()
        .write_row(2, 1, ["when"].into_iter().chain(csv.lines().next().unwrap().split(',')))
        .unwrap();
    for (row, values) in (3..).zip(numbers(&csv)) {
        sheet
            .write_with_format(row, 1, 45_000 + row, &date)
            .unwrap()
            .write_row(row, 2, values)
            .unwrap();
    }
    workbook.save(folder.path("sensor.csv")).unwrap();
    folder.fit("");
    assert_eq!(folder.read("model.json"), from_csv);
}

#[test]
fn predict_finds_columns_carries_them_and_counts_odd_rows() {
    let folder = Folder::with_sensor();
    folder.fit("--missing -200");
    folder.write("plain.csv", "cell,infrared,temperature,humidity\n150,70,20,50\n");
    let prediction = folder.wasd("predict model.json plain.csv").lines().nth(1).unwrap().to_owned();
    folder.write("odd.csv", "Humidity;note;TEMPERATURE;infrared;cell\n50;=SUM(A1);20;70;150,0\n50;gap;;70;150\n-200;marker;20;70;150\n50;far;20;70;9000\n");
    let output = folder.wasd("predict model.json odd.csv --carry note");
    assert!(
        output
            .starts_with(&format!("note,prediction\n'=SUM(A1),{prediction}\ngap,\nmarker,\nfar,")),
        "{output}"
    );
    let notices = folder.notices(0, "predict model.json odd.csv");
    assert!(
        notices.contains("2 of 4 rows lack") && notices.contains("1 of 4 rows lie far outside"),
        "{notices}"
    );
}

#[test]
fn predict_answers_each_line_of_a_pipe_and_ends_quietly_when_its_reader_leaves() {
    let folder = Folder::with_sensor();
    folder.fit("");
    let mut command = folder.command(&*WASD, "predict model.json -");
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut input, mut output) =
        (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    input.write_all(b"cell,infrared,temperature,humidity\n150,70,20,50\n").unwrap();
    assert_eq!(output.next().unwrap().unwrap(), "prediction");
    let first = output.next().unwrap().unwrap();
    input.write_all(b"150,70,20,50\n").unwrap();
    assert_eq!(output.next().unwrap().unwrap(), first);
    drop(output);
    input.write_all(b"150,70,20,50\n").unwrap();
    let ended = child.wait_with_output().unwrap();
    assert!(ended.status.success() && ended.stderr.is_empty());
}

#[test]
fn bad_input_is_named_and_nothing_is_lost() {
    let folder = Folder::with_sensor();
    folder.fit("");
    let (model, table) = (folder.read("model.json"), folder.read("sensor.csv"));
    folder.write("cut.json", &model[..model.len() / 2]);
    folder.write("newer.json", model.replace("\"version\": 1", "\"version\": 2"));
    folder.write("empty.csv", "");
    let fit = "fit sensor.csv --target gas_ppm --out model.json";
    for (status, arguments, cause) in [
        (1, "fit empty.csv --target y --out model.json", "empty"),
        (1, "fit absent.csv --target y --out model.json", "cannot open absent.csv"),
        (1, "fit sensor.csv --target gas --out model.json", "Did you mean \"gas_ppm\""),
        (1, "fit sensor.csv --target gas_ppm --out ./sensor.csv", "would overwrite"),
        (1, &format!("{fit} --report nowhere/report.html"), "cannot write nowhere"),
        (1, &format!("{fit} --test empty.csv"), "empty"),
        (1, &format!("{fit} --tolerance cel=1"), "Did you mean \"cell\""),
        (1, &format!("{fit} --loss logistic"), "0 or 1"),
        (
            1,
            &format!(
                "{fit} --method paper --activation squared-relu --ball 100 --ascent-steps 200 --epochs 2"
            ),
            "diverged",
        ),
        (2, &format!("{fit} --cost 0"), "--cost must be"),
        (2, &format!("{fit} --neurons 0"), "--neurons must be"),
        (2, &format!("{fit} --cost 1 --move-labels"), "--move-labels needs"),
        (2, &format!("{fit} --cost 1 --ball 1"), "cannot be used with"),
        (1, "predict cut.json sensor.csv", "damaged"),
        (1, "predict newer.json sensor.csv", "newer"),
        (1, "predict sensor.csv model.json", "not a model file"),
        (1, "predict model.json sensor.csv --bounds", "needs --ball or --tolerance"),
    ] {
        let notices = folder.notices(status, arguments);
        assert!(notices.contains(cause), "{arguments}: {notices}");
        assert!(folder.read("model.json") == model && folder.read("sensor.csv") == table);
    }
    assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 5);
    if cfg!(target_os = "linux") {
        assert!(
            folder
                .notices(1, "export model.json --format json --out /dev/full")
                .contains("No space")
        );
    }
}

#[test]
#[cfg(unix)]
fn a_full_disk_or_a_kill_while_saving_leaves_the_old_file() {
    let folder = Folder::with_sensor();
    folder.fit("");
    let old = folder.read("model.json");
    // A limit on file size kills the program in mid-write or, with that signal ignored, fails the write.
    for (trap, status) in [("", None), ("trap '' XFSZ;", Some(1))] {
        let script = format!(
            "{trap} ulimit -c 0; ulimit -f 1; exec \"$0\" fit sensor.csv --target gas_ppm --out model.json --no-report --epochs 5"
        );
        let output = folder.command("sh", "-c").arg(script).arg(&*WASD).output().unwrap();
        assert_eq!(output.status.code(), status);
        assert_eq!(
            String::from_utf8_lossy(&output.stderr).contains("cannot write model.json"),
            status.is_some()
        );
        assert_eq!(folder.read("model.json"), old);
    }
}

#[test]
fn completions_name_the_options() {
    assert!(Folder::empty().wasd("completions bash").contains("--attack-out"));
}

#[test]
fn every_check_holds_and_every_one_can_fail() {
    let folder = Folder::with_sensor();
    folder.fit("");
    for (subject, count) in [("", 12), ("model.json sensor.csv", 5)] {
        let checks = folder.json(&format!("check {subject} --report checks.html"));
        assert_eq!(
            (checks["checks"].as_array().unwrap().len(), &checks["passed"]),
            (count, &true.into())
        );
        assert_eq!(
            folder.read("checks.html").matches("<svg").count(),
            if subject.is_empty() { 5 } else { 0 }
        );
        assert!(
            folder
                .notices(1, &format!("check {subject} --broken"))
                .contains(&format!("{count} of {count} checks failed"))
        );
    }
}

#[test]
fn predict_passes_over_a_marker_and_keeps_the_rows_before_a_damaged_one() {
    let folder = Folder::with_sensor();
    folder.fit("");
    let rows = "cell,infrared,temperature,humidity\n150,70,20,50\n150,-9999,20,50\n";
    folder.write("new.csv", rows);
    assert!(
        folder
            .notices(0, "predict model.json new.csv --out out.csv")
            .contains("1 of 2 rows hold a marker")
    );
    let whole = folder.read("out.csv");
    assert!(numbers(&whole)[0][0].is_finite() && numbers(&whole)[1][0].is_nan());
    assert!(numbers(&folder.wasd("predict model.json new.csv --genuine -9999"))[1][0].is_finite());

    for damage in ["150,70", "150,70,2O,50\n"] {
        folder.write("new.csv", [rows, damage].concat());
        let output = folder.command(&*WASD, "predict model.json new.csv").output().unwrap();
        assert_eq!((output.status.code(), &output.stdout[..]), (Some(1), whole.as_bytes()));
        assert!(folder.notices(1, "predict model.json new.csv --out out.csv").contains("line 4"));
        assert_eq!(folder.read("out.csv"), whole);
    }
}

#[test]
fn the_line_can_be_saved_and_bounded() {
    let folder = Folder::empty();
    folder.write("line.csv", "x,y\n0.5,2\n1.5,5\n4,12.5\n");
    folder.wasd("fit line.csv --target y --linear --tolerance x=0.1 --out model.json");
    let found = &numbers(&folder.wasd("predict model.json line.csv --bounds"))[1];
    assert!(
        found.iter().zip([5.0, 4.7, 5.3]).all(|(found, truth)| (found - truth).abs() < 1e-3),
        "{found:?}"
    );
}

#[test]
#[cfg(target_os = "linux")]
fn a_cap_on_memory_gets_a_message() {
    let folder = Folder::with_sensor();
    let rows = folder.read("sensor.csv");
    folder.write("long.csv", rows.clone() + &rows.split_once('\n').unwrap().1.repeat(300));
    let script = r#"ulimit -v 500000; exec "$0" fit long.csv --target gas_ppm --out m.json --particles 1000 --threads 1"#;
    let output = folder.command("sh", "-c").arg(script).arg(&*WASD).output().unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.code() == Some(1) && said.contains("not enough memory"), "{said}");
}

/// Long files are read in pieces, side by side.
#[test]
fn a_long_file_reads_the_same_whatever_the_threads() {
    let folder = Folder::empty();
    let events = [
        "09:00,7,,3",
        "",
        ",,,",
        "# a remark",
        "when,a,b,y",
        "Total,1,2,3",
        "09:00,1.234,2,3",
        "09:00,\"1,234\",2,3",
        "\"two\nlines\",1,2,3",
        "09:00,1O,2,3",
        "09:00,1,2",
        "09:00,1e200,2,3",
    ];
    for (case, event) in events.into_iter().enumerate() {
        let line = |row: usize| match row {
            0 => "when,a,b,y".to_owned(),
            _ if row == 40_000 + 3001 * case => event.to_owned(),
            _ => format!("\"09:00\",{}.5,{},{}", row * 7 % 101, row % 13, row * 3 % 17),
        };
        folder.write(
            "long.csv",
            (0..90_000).map(line).collect::<Vec<_>>().join(["\n", "\r\n"][case % 2]),
        );
        let [one, several] = [1, 3].map(|threads| {
            let fit =
                format!("fit long.csv --target y --linear --no-report --out - --threads {threads}");
            folder.command(&*WASD, &fit).output().unwrap()
        });
        assert_eq!(one, several, "{event}");
        assert!(
            one.status.success() || String::from_utf8(one.stderr).unwrap().contains("line "),
            "{event}"
        );
    }
}
