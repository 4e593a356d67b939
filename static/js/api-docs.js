// Starts Swagger UI on the API's documentation page.
const container = document.getElementById("routes");

// Swagger UI puts a link inside each route's button, which screen readers cannot announce.
const titlesWithoutLinks = ({ React }) => ({
  components: { DeepLink: ({ text }) => React.createElement("span", null, text) },
});

SwaggerUIBundle({
  domNode: container,
  url: container.dataset.schema,
  plugins: [titlesWithoutLinks],
  // A depth of -1 hides the list of schemas under the routes.
  defaultModelsExpandDepth: -1,
  tryItOutEnabled: true,
  // The default validator would send the schema's address to swagger.io.
  validatorUrl: null,
});
