import { render } from "preact";
render(<h1>Handrail</h1>, document.body);
