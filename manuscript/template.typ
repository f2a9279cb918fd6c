// Lays out content.json. Every word and number comes from there, as text.
#let doc = json("content.json")
#let warning = rgb("#b2182b")

#set document(title: doc.title, date: none)
#set text(font: "Libertinus Serif", size: 10.5pt, lang: "en")
#set par(justify: true, leading: 0.6em, spacing: 0.95em)
#set page(
  paper: "a4",
  margin: (x: 2.1cm, y: 2.3cm),
  numbering: "1",
  header: if doc.simulated {
    align(center, text(fill: warning, weight: "bold", size: 9pt)[SIMULATED DATA: these results describe no real people])
  },
)
#show heading: set block(above: 1.4em, below: 0.75em)
#show heading.where(level: 1): set text(size: 13.5pt)
#show heading.where(level: 2): set text(size: 11pt)

#let run(spans) = spans.map(span => if span.kind == "italic" { emph(span.text) } else { span.text }).join()

#let caption(item) = {
  set text(size: 9pt)
  if item.label != "" { strong(item.label + ". ") }
  run(item.spans)
}

#let figure-of(item) = block(breakable: false, width: 100%, above: 1.3em, below: 1.4em, {
  align(center, {
    set par(justify: false)
    item.images.map(name => box(image(name + ".pdf"))).join([ ])
  })
  caption(item)
})

#let table-of(item) = block(breakable: item.rows.len() > 22, width: 100%, above: 1.3em, below: 1.4em, {
  let count = item.header.len()
  block(sticky: true, below: 0.7em, caption(item))
  set text(size: if count > 12 { 6.4pt } else if count > 7 or item.rows.len() > 60 { 7.8pt } else { 8.8pt }, number-width: "tabular", hyphenate: false)
  set par(justify: false, leading: 0.45em)
  align(center, table(
    columns: count,
    align: (column, _) => if column < item.text_columns { left } else { right },
    inset: (x: if count > 12 { 1.8pt } else if count > 7 { 4pt } else { 6pt }, y: 2.8pt),
    stroke: none,
    table.header(table.hline(stroke: 0.7pt), ..item.header.map(cell => strong(run(cell))), table.hline(stroke: 0.4pt)),
    ..item.rows.map(row => row.map(run)).sum(),
    table.hline(stroke: 0.7pt),
  ))
})

#block(below: 1.2em, par(justify: false, text(size: 17pt, weight: "bold", doc.title)))

#for item in doc.blocks {
  if item.kind == "heading" {
    if item.new_page { pagebreak(weak: true) }
    heading(level: item.level, run(item.spans))
  } else if item.kind == "paragraph" {
    par(run(item.spans))
  } else if item.kind == "figure" {
    figure-of(item)
  } else {
    table-of(item)
  }
}
