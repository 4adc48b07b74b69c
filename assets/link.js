// Keeps the page in step with the server: sends the address and what the user did, applies the reply.
// One request is under way at a time, and the next carries every change made meanwhile.
(() => {
  const covaria = (window.covaria ??= {});
  const setProps = (id, props) => window.dash_clientside.set_props(id, props);

  let shown = {}; // digests of what is on screen, so that the server sends only what changed
  let typed = new URLSearchParams(); // a patient's values, kept out of the address
  let edits = new Map(); // values not sent yet, by option
  let actions = [];
  let serial = 0;
  let request; // the last one sent
  let waiting = false;
  let isPutOff = false; // by a busy server
  let outdated = false;
  let refresh; // the timer that follows a running job
  let lastEdit = {};
  let arrival = location.search; // the options of a link just followed
  const values = new Map(); // of the controls, as last set by either side

  // The app's paths start at "/", but a proxy may serve it under a prefix.
  covaria.url = (path) => JSON.parse(document.getElementById("_dash-config").textContent).requests_pathname_prefix + path.slice(1);

  function send() {
    clearTimeout(refresh);
    outdated = waiting;
    if (waiting) return;
    waiting = true;
    document.body.classList.add("busy");
    request = {
      serial: ++serial,
      path: location.pathname,
      search: location.search,
      private: typed.toString(),
      recent: sessionStorage.getItem(location.pathname) ?? "",
      edited: [...edits.keys()],
      action: actions.shift(),
      shown,
    };
    edits = new Map();
    setProps("request", { data: request });
  }

  function edit(option, value, isPrivate) {
    const params = isPrivate ? typed : new URLSearchParams(location.search);
    const list = [value ?? ""].flat();
    params.delete(option);
    for (const item of list.length ? list : [""]) params.append(option, item);
    if (!isPrivate) {
      // Typing a word, or dragging a slider, is one step of the history.
      const isStream = document.activeElement?.matches("[role=slider], textarea, .mantine-TextInput-input");
      const continues = isStream && lastEdit.option === option && Date.now() - lastEdit.time < 1500;
      history[continues ? "replaceState" : "pushState"](null, "", `?${params}`);
      lastEdit = { option, time: Date.now() };
    }
    edits.set(option, value);
    for (const prop of ["value", "checked"]) if (shown[option]?.[prop]) shown[option][prop] = "edited";
    send();
  }

  // Notes the values that a patch gives to controls, and keeps any that the user changed since.
  function reconcile(id, props) {
    for (const prop of id?.option ? ["value", "checked"] : []) {
      if (!(prop in props)) continue;
      if (edits.has(id.option)) {
        props[prop] = edits.get(id.option);
        shown[id.option][prop] = "edited";
      }
      values.set(id.option, JSON.stringify(props[prop] ?? null));
    }
    for (const child of [props.children].flat()) if (child?.props) reconcile(child.props.id, child.props);
  }

  function replied(reply) {
    if (reply?.serial !== serial) return;
    if (reply.later) {
      covaria.say(reply.later, true);
      const again = () => setProps("request", { data: { ...request, serial } });
      serial++;
      isPutOff = true;
      return void setTimeout(() => ((isPutOff = false), again()), 1500 + 2000 * Math.random());
    }
    waiting = false;
    shown = reply.shown;
    for (const [id, props] of reply.patches) {
      reconcile(id, props);
      setProps(id, props);
    }
    if (reply.message) covaria.say(reply.message.text, reply.message.problem);
    if (reply.download) {
      const bytes = Uint8Array.from(atob(reply.download.base64), (letter) => letter.charCodeAt(0));
      covaria.save(new Blob([bytes]), reply.download.name);
    }
    if (outdated || actions.length) return send();

    const moved = reply.path.replace(/\/$/, "") !== location.pathname.replace(/\/+$/, "");
    history[moved ? "pushState" : "replaceState"](null, "", reply.path + (reply.search && `?${reply.search}`));
    if (moved) scrollTo(0, 0);
    typed = new URLSearchParams(reply.private);
    sessionStorage.setItem(reply.path, reply.search);
    document.title = reply.title;
    if (reply.refresh) refresh = setTimeout(send, reply.refresh);
    document.body.classList.remove("busy", "offline");
    if (arrival !== null) setTimeout(reveal, 0, new URLSearchParams(arrival).has("tab"));
    arrival = null;
  }

  // Shows where a link has led: the page in the navigation strip, and the tab if it names one.
  function reveal(namesTab) {
    const current = document.querySelector("nav [aria-current]");
    current?.parentNode.scrollBy(current.getBoundingClientRect().x + (current.offsetWidth - innerWidth) / 2, 0);
    const tabs = document.getElementById("tabs");
    const top = tabs?.getBoundingClientRect().top;
    if (namesTab && (top < 0 || top > innerHeight / 2)) tabs.scrollIntoView();
  }

  function edited() {
    for (const input of window.dash_clientside.callback_context.inputs_list.flat()) {
      const { option, private: isPrivate, toggle } = input.id;
      const value = JSON.stringify(input.value ?? null);
      if ((values.get(option) ?? "null") === value) continue;
      values.set(option, value);
      edit(option, input.value, isPrivate || toggle);
    }
  }

  covaria.act = (name, argument) => {
    actions.push({ name, argument });
    send();
  };

  covaria.go = (address) => {
    const isSamePage = new URL(address, location.href).pathname === location.pathname;
    history.pushState(null, "", address);
    if (!isSamePage) scrollTo(0, 0);
    arrival = location.search;
    arrive(isSamePage);
  };

  function arrive(keepsPatient) {
    if (!keepsPatient) typed = new URLSearchParams();
    edits = new Map();
    send();
  }

  covaria.say = (text, isProblem) => {
    const toast = document.getElementById("toast");
    toast.replaceChildren(Object.assign(document.createElement("p"), { textContent: text }));
    toast.firstChild.classList.toggle("problem", Boolean(isProblem));
  };

  covaria.save = (blob, name) => {
    const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob), download: name });
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60000);
  };

  // Starts the exchange, and notices a request that ended without a reply.
  covaria.Link = ({ busy, offline, chartWords }) => {
    covaria.chartWords = chartWords;
    React.useEffect(() => void setTimeout(send), []);
    React.useEffect(() => {
      const sent = serial;
      const giveUp = () => {
        if (!waiting || isPutOff || !sent || serial !== sent) return;
        waiting = false;
        document.body.classList.add("offline");
      };
      const timer = busy ? undefined : setTimeout(giveUp, 3000);
      return () => clearTimeout(timer);
    }, [busy]);
    return [
      React.createElement("p", { key: 0, id: "offline", role: "alert" }, offline),
      React.createElement("div", { key: 1, id: "toast", role: "status" }),
    ];
  };

  addEventListener("popstate", () => ((arrival = ""), arrive(false)));

  document.addEventListener("click", (event) => {
    const target = event.target.closest("a[href^='/'], [data-action], [data-option], [data-language]");
    if (!target) return;
    const { action, argument, option, language, confirm: question } = target.dataset;
    if (action) return (!question || confirm(question)) && covaria.act(action, argument);
    if (option) return edit(option, target.value);
    if (language) {
      document.cookie = `language=${language}; path=/; max-age=31536000; samesite=lax`;
      return location.reload();
    }
    if (event.ctrlKey || event.metaKey || event.shiftKey || target.matches("[download], [target]")) return;
    event.preventDefault();
    covaria.go(target.href);
  });

  document.addEventListener("keydown", (event) => {
    const way = { ArrowLeft: "previousElementSibling", ArrowRight: "nextElementSibling" }[event.key];
    if (way && event.target.role === "tab") event.target[way]?.focus();
  });

  window.dash_clientside = { ...window.dash_clientside, covaria: { edited, replied } };
})();
