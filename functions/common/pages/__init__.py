"""HTML pages: layouts, styles, scripts and security headers, shared by the functions that serve a browser.

    from ..common.pages.rendering import Pages, redirect

    pages = Pages(Path(__file__).parent / "templates")
    pages.page("consent.html", client=client, cookies=[cookie])
    pages.refusal(error)  # a HermitError as a page, with its status

A template extends `base.html` (blocks `title`, `head`, `body`) or the narrow, centred `card.html`
(blocks `title`, `head`, `card`, `below`). It can use `settings`, `static("name.js")`, `image("name.svg")`,
`icon("name")` and the macros of `parts.html`. The policy allows no inline script or style: pass values to a
script in `data-` attributes. The web function serves `static/`; `static/controls.css` lists the classes.
"""
