// Swagger UI's own filter looks only at the names of the sections.
const search = () => ({
  fn: {
    opsFilter(sections, phrase) {
      const words = phrase.toLowerCase().split(/\s+/);
      const matches = (route) => {
        const about = ["summary", "description"].map((name) => route.getIn(["operation", name]));
        const text = [route.get("method"), route.get("path"), ...about].join(" ").toLowerCase();
        return words.every((word) => text.includes(word));
      };
      return sections
        .map((section) => section.update("operations", (routes) => routes.filter(matches)))
        .filter((section) => section.get("operations").size);
    },
  },
  wrapComponents: {
    FilterContainer: (Original, { React }) => (props) => {
      const label = (box) => {
        const input = box?.querySelector("input");
        if (input) input.ariaLabel = input.placeholder = "Search the routes";
      };
      return React.createElement("div", { ref: label }, React.createElement(Original, props));
    },
  },
});

SwaggerUIBundle({
  url: "{{ schema_url|escapejs }}",
  dom_id: "#swagger-ui",
  plugins: [search],
  filter: true,
  deepLinking: true,
  validatorUrl: null,
});
