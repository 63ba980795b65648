import { render } from "preact";
import { useEffect, useReducer } from "preact/hooks";
import { STATUS_WORDS } from "../words";
import { Header } from "./chat/Header";
import { ObservingBanner, whoControls } from "./chat/Observing";
import { CurrentPlan } from "./chat/Plan";
import { Transcript } from "./chat/Transcript";
import { RestrictedBanner, TaskAccess } from "./composer/Access";
import { Composer } from "./composer/Composer";
import { ContextReview } from "./composer/ContextReview";
import { FollowUps } from "./composer/FollowUps";
import { Home } from "./home/Home";
import { tell, useMessages } from "./host";
import { ProblemBanner } from "./ProblemBanner";
import { ReversalBanner } from "./result/ReversalBanner";
import { WorktreeBar } from "./result/WorktreeBar";
import { INITIAL, isObserving, reduce, type State } from "./state";
import "./styles/page.css";
import "./styles/controls.css";
import "./styles/home.css";
import "./styles/chat.css";
import "./styles/code.css";
import "./styles/answer.css";
import "./styles/result.css";
import "./styles/composer.css";
import "./styles/tasks.css";
import "./styles/workflow.css";

function App() {
  const [state, dispatch] = useReducer(reduce, INITIAL);
  useMessages(dispatch);
  useEffect(() => tell({ type: "ready" }), []);
  const { chat, chats, preview, problem, reversed, setup } = state;

  return (
    <main>
      {chat === undefined ? <h1 class="unseen">Handrail</h1> : <Header chat={chat} chats={chats} />}
      <div class="stage">
        <div class="page" hidden={preview !== null}>
          {chat !== undefined ? (
            <Transcript key={chat} {...state} />
          ) : (
            state.loaded && <Home chats={chats} />
          )}
        </div>
        {preview && <ContextReview preview={preview} />}
      </div>
      <div class="unseen" role="status">
        {announcement(state)}
      </div>
      <TaskAccess {...state} />
      {!preview && <CurrentPlan {...state} />}
      {!preview && state.chatState.worktree && <WorktreeBar {...state} />}
      {!preview && <FollowUps {...state} />}
      {isObserving(state) && <ObservingBanner controller={state.chatState.controller} />}
      {reversed && <ReversalBanner {...reversed} />}
      {problem && <ProblemBanner problem={problem} />}
      {!state.trusted && !preview && setup?.access !== "full" && <RestrictedBanner />}
      <Composer {...state} />
    </main>
  );
}

/** A screen reader hears of approvals, questions and outcomes, once each, and not of tokens. */
function announcement(state: State): string {
  const { items, chatState } = state;
  const last = items.at(-1);
  if (last?.type === "result") {
    const offer = chatState.plan_awaits_approval ? ". A plan awaits approval" : "";
    return `Task: ${STATUS_WORDS[last.status]}${offer}`;
  }
  if (isObserving(state)) return whoControls(chatState.controller);
  const open = items.findLast((item) => "state" in item && item.state === "open");
  if (open?.type === "approval") return `Approval needed: ${open.title}`;
  if (open?.type === "question") return `Question: ${open.text}`;
  if (last?.type === "compaction" && !state.running) return last.title;
  return last?.type === "notice" ? last.text : "";
}

render(<App />, document.body);
