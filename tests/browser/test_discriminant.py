def test_a_cell_and_a_lasso_select_on_the_plane(browser):
    browser.open("/discriminant")
    browser.page.locator('[id="table:apparent"] .wrong').first.click()
    assert len(browser.settle().lit("groups")) == 2
    browser.click("Clear").lasso("groups", [(-10.2, -2.6), (-4, -2.6), (-4, 3.2), (-10.2, 3.2)])
    assert "50 patients selected" in browser.text("#selection")
